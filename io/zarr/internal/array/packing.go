package array

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/seispipe/pipe/io/internal/dtype"
)

const missingAttribute = "_FillValue"

// Packing is how xarray, after the CF conventions, maps stored numbers to the
// values that they stand for.
type Packing struct {
	Scale, Offset float64
	Missing       float64 // the number that stands for NaN; NaN if none does
}

// Plain reports whether stored numbers stand for themselves.
func (p Packing) Plain() bool { return p.Scale == 1 && p.Offset == 0 && math.IsNaN(p.Missing) }

// Unpack returns the value that a stored number stands for.
func (p Packing) Unpack(stored float64) float64 {
	if stored == p.Missing || stored == float64(float32(p.Missing)) { // as an array of float32 holds it
		return math.NaN()
	}
	return float64(stored*p.Scale) + p.Offset // the conversion forbids a fused multiply-add
}

// Packing returns what the node's attributes say of its numbers.
func (n *Node) Packing() Packing {
	p := Packing{Scale: 1, Missing: math.NaN()}
	n.Attribute("scale_factor", &p.Scale)
	n.Attribute("add_offset", &p.Offset)
	for _, name := range []string{"missing_value", missingAttribute} {
		var raw json.RawMessage
		if n.Attribute(name, &raw) {
			p.setMissing(raw)
		}
	}
	if s, err := n.storage(); err == nil { // Open reports a fault
		_, p.Missing = n.signed(s.typ, p.Missing)
	}
	// Zero is zarr-python's fill value whether or not anything is missing.
	if p.Missing == 0 && p.Offset == 0 {
		p.Missing = math.NaN()
	}
	return p
}

// signed returns an integer type, and one of its numbers, with the sign that
// netCDF's _Unsigned gives them.
func (n *Node) signed(t dtype.Type, v float64) (dtype.Type, float64) {
	var unsigned any // a string, or a bool
	n.Attribute("_Unsigned", &unsigned)
	switch said, span := strings.ToLower(fmt.Sprint(unsigned)), math.Ldexp(1, 8*t.Size); {
	case said == "true" && t.Kind == dtype.Signed:
		if t.Kind = dtype.Unsigned; v < 0 {
			v += span
		}
	case said == "false" && t.Kind == dtype.Unsigned:
		if t.Kind = dtype.Signed; v >= span/2 {
			v -= span
		}
	}
	return t, v
}

// setMissing reads a number or, as version 3 has it, a float64 in base 64.
func (p *Packing) setMissing(raw json.RawMessage) {
	var bits []byte
	if json.Unmarshal(raw, &p.Missing) != nil && json.Unmarshal(raw, &bits) == nil && len(bits) == 8 {
		if v := (dtype.Type{Kind: dtype.Float, Size: 8}).Value(bits); !math.IsNaN(v) {
			p.Missing = v
		}
	}
}
