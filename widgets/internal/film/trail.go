package film

import (
	"fmt"
	"slices"
	"strings"
)

// The opacity of the nearest and the farthest picture of a trail.
const nearOpacity, farOpacity = 0.45, 0.15

// A drawn element is known by the start tags around it, and its own text.
type drawn struct{ within, whole string }

// Trail returns the picture with those to come drawn faintly over it. Of each it
// takes only what no earlier one has, so that backdrops do not pile up.
func Trail(picture string, toCome []string) string {
	seen := map[drawn]bool{}
	root := parse(picture)
	fresh(&root, "", seen)
	var trail strings.Builder
	for i, next := range toCome {
		root := parse(next)
		if markup := fresh(&root, "", seen); markup != "" {
			opacity := nearOpacity + (farOpacity-nearOpacity)*float64(i)/float64(len(toCome))
			fmt.Fprintf(&trail, "<g opacity=\"%.2f\">\n%s</g>\n", opacity, markup)
		}
	}
	end := strings.LastIndex(picture, "</svg>")
	if trail.Len() == 0 || end < 0 {
		return picture
	}
	return picture[:end] + `<g data-trail="" pointer-events="none" aria-hidden="true">` + "\n" + trail.String() + "</g>\n" + picture[end:]
}

// fresh returns the markup of the children that have not been seen, and notes them.
func fresh(parent *element, within string, seen map[drawn]bool) string {
	var markup strings.Builder
	for i := range parent.children {
		e := &parent.children[i]
		if seen[drawn{within, e.whole}] {
			continue
		}
		seen[drawn{within, e.whole}] = true
		if !e.isContainer() {
			markup.WriteString(e.whole)
		} else if content := fresh(e, within+e.open, seen); content != "" {
			markup.WriteString(startTag(e.name, slices.DeleteFunc(e.attributes(), isInteractive)) + ">" + content + "</" + e.name + ">")
		}
	}
	return markup.String()
}
