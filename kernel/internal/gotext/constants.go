package gotext

import (
	"go/constant"
	"go/types"
	"strings"
)

// Constant spells value exactly, as an untyped constant of the kind that t has.
func Constant(value constant.Value, t types.Type) string {
	basic, _ := t.Underlying().(*types.Basic)
	switch {
	case basic.Kind() == types.UntypedRune:
		return `('\x00' + ` + value.ExactString() + ")"
	case basic.Info()&types.IsInteger != 0:
		return "(" + constant.ToInt(value).ExactString() + ")"
	case basic.Info()&types.IsFloat != 0:
		return float(value)
	case basic.Info()&types.IsComplex != 0:
		return "(" + float(constant.Real(value)) + " + " + float(constant.Imag(value)) + "*1i)"
	case basic.Info()&types.IsBoolean != 0 && constant.BoolVal(value):
		return "(0 == 0)" // The user may have declared true.
	case basic.Info()&types.IsBoolean != 0:
		return "(0 != 0)"
	}
	return value.ExactString()
}

func float(value constant.Value) string {
	text := constant.ToFloat(value).ExactString()
	if strings.Contains(text, "p") { // A mantissa and an exponent, in hexadecimal.
		return "(" + text + ")"
	}
	return "(" + strings.Replace(text, "/", ".0/", 1) + ".0)"
}
