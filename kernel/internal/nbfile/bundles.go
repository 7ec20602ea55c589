package nbfile

import "encoding/json"

// Attachment returns a file that is attached to c, by MIME type, or nil.
func (c *Cell) Attachment(name string) map[string]string {
	var attachments map[string]fields
	_ = json.Unmarshal(c.fields["attachments"], &attachments) // Those of another shape count as none.
	return bundleOf(attachments[name])
}

// SavedDisplays returns what the file has of the values that c showed, each by MIME type.
func (c *Cell) SavedDisplays() (bundles []map[string]string) {
	var outputs []struct{ Data fields }
	_ = json.Unmarshal(c.fields["outputs"], &outputs) // Those of another shape count as none.
	for _, output := range outputs {
		if output.Data != nil {
			bundles = append(bundles, bundleOf(output.Data))
		}
	}
	return bundles
}

// bundleOf keeps the forms that are text.
func bundleOf(forms fields) map[string]string {
	if forms == nil {
		return nil
	}
	bundle := map[string]string{}
	for mime, value := range forms {
		if text, ok := multiline(value); ok {
			bundle[mime] = text
		}
	}
	return bundle
}
