package las

import (
	"slices"
	"strings"
)

// metres returns the size of a unit of length, or 0.
func metres(unit string) float64 {
	switch strings.ToLower(strings.Trim(unit, "()[].")) {
	case "m", "meter", "meters", "metre", "metres":
		return 1
	case "f", "ft", "feet", "foot":
		return 0.3048
	}
	return 0
}

// Metres returns the depth of each row.
func (f *File) Metres() ([]float64, error) {
	curve := f.Curves[0]
	unit := metres(curve.Unit)
	if unit == 0 {
		return nil, curve.Errorf("has the unknown unit %.40q, but the first curve must be a depth in M or FT", curve.Unit)
	}
	depths := make([]float64, len(curve.Values))
	for row, depth := range curve.Values {
		depths[row] = unit * float64(depth)
	}
	return depths, nil
}

// SecondsPerMetre returns the size of the unit of a sonic.
func (c Curve) SecondsPerMetre() (float64, error) {
	time, length, _ := strings.Cut(strings.Replace(strings.ToLower(strings.Trim(c.Unit, "()[]")), "usp", "us/", 1), "/")
	if !slices.Contains([]string{"us", "usec", "µs", "μs"}, time) || metres(length) == 0 {
		return 0, c.Errorf("has the unknown unit %.40q, but a sonic must be in US/F or US/M, straight after the dot", c.Unit)
	}
	return 1e-6 / metres(length), nil
}
