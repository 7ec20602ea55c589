package linker

import (
	"cmp"
	"slices"
)

// typeLayout is where the two kinds of symbol lie that the runtime goes through.
type typeLayout struct {
	// unnamed are the types that reflect searches by name, and that the runtime
	// matches with earlier ones.
	unnamed    []*symbol
	unnamedEnd int
	itabs      []*symbol // method tables; they end the section
	itabsStart int
}

// placeTypes fills the section of types, once all that goes there is known.
// The runtime steps from one unnamed type, or method table, to the next by its
// size, so each kind lies together and without gaps.
func (k *link) placeTypes() (layout typeLayout) {
	var others []*symbol
	names := map[*symbol]string{}
	for _, s := range k.copies {
		switch {
		case s.copied.section != k.types:
			if s.IsTypelink || s.IsItab {
				refuse("%s is not among the types", s.name)
			}
		case s.IsTypelink:
			layout.unnamed, names[s] = append(layout.unnamed, s), k.typeString(s)
		case s.IsItab:
			layout.itabs = append(layout.itabs, s)
		default:
			others = append(others, s)
		}
	}
	slices.SortStableFunc(layout.unnamed, func(a, b *symbol) int { return cmp.Compare(names[a], names[b]) })
	for _, s := range layout.unnamed {
		s.copied = k.types.add(s.content(), s.Size, wordSize)
	}
	layout.unnamedEnd = k.types.size
	for _, s := range others {
		s.copied = k.types.add(s.content(), s.Size, s.alignment())
	}
	layout.itabsStart = k.types.add(nil, 0, wordSize).offset
	for _, s := range layout.itabs {
		s.copied = k.types.add(s.content(), s.Size, wordSize)
	}
	return layout
}
