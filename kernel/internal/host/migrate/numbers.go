package migrate

import (
	"math"
	"math/big"
	"reflect"
)

func isNumber(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Complex128 }

// number returns the value of v without its methods, which are the user's code.
func number(v reflect.Value) any {
	switch {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return v.Float()
	}
	return v.Complex()
}

// convertNumber reports whether src fits the type of dst, and stores it there
// if write is set. A float fits any float that has the range for it; an
// integer must stay exact.
func convertNumber(dst, src reflect.Value, write bool) bool {
	if !write {
		dst = reflect.New(dst.Type()).Elem()
	}
	switch n := number(src).(type) {
	case int64:
		return storeExact(dst, new(big.Float).SetInt64(n))
	case uint64:
		return storeExact(dst, new(big.Float).SetUint64(n))
	case float64:
		return storeInexact(dst, complex(n, 0))
	default:
		return storeInexact(dst, n.(complex128))
	}
}

func storeInexact(dst reflect.Value, n complex128) bool {
	switch {
	case dst.CanComplex() && !dst.OverflowComplex(n):
		dst.SetComplex(n)
	case imag(n) != 0 || dst.CanComplex() || dst.CanFloat() && dst.OverflowFloat(real(n)):
		return false
	case dst.CanFloat():
		dst.SetFloat(real(n))
	default:
		return !math.IsNaN(real(n)) && storeExact(dst, big.NewFloat(real(n)))
	}
	return true
}

func storeExact(dst reflect.Value, n *big.Float) bool {
	signed, asSigned := n.Int64()
	unsigned, asUnsigned := n.Uint64()
	float, asFloat := n.Float64()
	if dst.Kind() == reflect.Float32 || dst.Kind() == reflect.Complex64 {
		_, asFloat = n.Float32()
	}
	switch {
	case dst.CanInt() && n.IsInt() && asSigned == big.Exact && !dst.OverflowInt(signed):
		dst.SetInt(signed)
	case dst.CanUint() && n.IsInt() && asUnsigned == big.Exact && !dst.OverflowUint(unsigned):
		dst.SetUint(unsigned)
	default:
		return !dst.CanInt() && !dst.CanUint() && asFloat == big.Exact && storeInexact(dst, complex(float, 0))
	}
	return true
}
