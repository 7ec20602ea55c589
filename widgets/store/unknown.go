package store

import (
	"reflect"

	"github.com/gamebook/gamebook/widgets/internal/codec"
)

// keepUnknown adds to changed, the tree of a t, the parts of stored that a t has
// no room for. They were written by code with another version of the type.
func keepUnknown(t reflect.Type, stored, changed any) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch changed := changed.(type) {
	case map[string]any:
		old, _ := stored.(map[string]any)
		for name, part := range old {
			_, known := changed[name]
			if t.Kind() == reflect.Map {
				if known {
					changed[name] = keepUnknown(t.Elem(), part, changed[name])
				}
			} else if field, _ := t.FieldByName(name); known {
				changed[name] = keepUnknown(field.Type, part, changed[name])
			} else {
				changed[name] = part
			}
		}
	case []any:
		old, _ := stored.([]any)
		if t.Kind() == reflect.Slice {
			keepUnknownOfElements(t.Elem(), old, changed)
			break
		}
		for i := range min(len(old), len(changed)) {
			changed[i] = keepUnknown(t.Elem(), old[i], changed[i])
		}
		return append(changed, old[min(len(old), len(changed)):]...)
	}
	return changed
}

// keepUnknownOfElements knows an element by its content and not by its index,
// since a list such as the top five is sorted and cut.
func keepUnknownOfElements(t reflect.Type, stored, changed []any) {
	byContent := map[string][]any{}
	for _, element := range stored {
		// The whole slice has been decoded, so neither step can fail.
		value := reflect.New(t).Elem()
		_ = codec.Decoder{}.Decode(element, value)
		known, _ := new(codec.Encoder).Encode(value)
		content, _ := codec.Format(known, "")
		byContent[string(content)] = append(byContent[string(content)], element)
	}
	for i, element := range changed {
		content, _ := codec.Format(element, "")
		if same := byContent[string(content)]; len(same) > 0 {
			changed[i], byContent[string(content)] = keepUnknown(t, same[0], element), same[1:]
		}
	}
}
