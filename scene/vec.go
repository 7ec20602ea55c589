package scene

import "math"

// A Vec is a place in a scene, or a way from one place to another. Angles are
// in radians, clockwise on the screen from the direction in which X grows.
type Vec struct{ X, Y float64 }

// Polar returns the Vec with the given angle and length.
func Polar(angle, length float64) Vec {
	sin, cos := math.Sincos(angle)
	return Vec{cos * length, sin * length}
}

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w, the way from w to v.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Mul returns v made k times as long.
func (v Vec) Mul(k float64) Vec { return Vec{v.X * k, v.Y * k} }

// Dot returns the dot product of v and w.
func (v Vec) Dot(w Vec) float64 { return v.X*w.X + v.Y*w.Y }

// Len returns the length of v.
func (v Vec) Len() float64 { return math.Hypot(v.X, v.Y) }

// Unit returns v with a length of 1. The zero Vec stays zero.
func (v Vec) Unit() Vec {
	length := v.Len()
	if length == 0 {
		return Vec{}
	}
	return Vec{v.X / length, v.Y / length}
}

// Angle returns the angle of v, from -π to π. That of the zero Vec is 0.
func (v Vec) Angle() float64 {
	if v == (Vec{}) { // Atan2 gives π for a negative zero
		return 0
	}
	return math.Atan2(v.Y, v.X)
}

// Rotate returns v turned clockwise.
func (v Vec) Rotate(radians float64) Vec {
	sin, cos := math.Sincos(radians)
	return Vec{v.X*cos - v.Y*sin, v.X*sin + v.Y*cos}
}
