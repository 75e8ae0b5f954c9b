package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// checkKernel runs a kernel on every family, at many lengths, with slices as
// short as it will accept and pressed against unreadable pages. The vector
// families must give the same bits, and the twin nearly the same numbers.
func checkKernel(t *testing.T, name string, kernel any, roles string) {
	t.Run(name, func(t *testing.T) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		ran := 0
		for seed, n := range []int{0, 1, 3, 7, 8, 9, 15, 16, 17, 31, 33, 47, 64, 97, 143} {
			c := newCall(kernel, strings.Fields(roles), n, uint64(seed))
			if !c.fit(t) {
				continue
			}
			ran++
			var results [][]float64
			Each(func(Family) { results = append(results, c.run(t)) })
			for family := AVX2; int(family) < len(results); family++ {
				for at, got := range results[family] {
					want, tolerance := results[family-1][at], 0.0
					if family == AVX2 {
						tolerance = 1e-3 * (1 + math.Abs(want))
					}
					if got != want && !(math.Abs(got-want) <= tolerance) && !(math.IsNaN(got) && math.IsNaN(want)) {
						t.Fatalf("sizes %v: value %d is %g on %v but %g on %v", c.sizes, at, got, family, want, family-1)
					}
				}
			}
		}
		if ran < 8 {
			t.Errorf("the kernel accepted only %d of the calls", ran)
		}
	})
}

// A call is a kernel with random arguments.
type call struct {
	kernel reflect.Value
	roles  []string
	seed   uint64
	sizes  [][2]int // of each parameter: an int's value, a slice's length, or that and its rows'
}

func newCall(kernel any, roles []string, n int, seed uint64) *call {
	c, random := &call{kernel: reflect.ValueOf(kernel), roles: roles, seed: seed}, rand.New(rand.NewPCG(seed, 1))
	for _, role := range roles {
		size := map[string]int{
			"n":     n,
			"few":   1 + random.IntN(3),
			"cases": 1 + int(seed+1)%9,
			"apart": (n/Lanes + 1) * Lanes * (1 + random.IntN(3)), // so that no two samples share memory
		}[role]
		c.sizes = append(c.sizes, [2]int{size, 0})
	}
	return c
}

// fit lengthens whichever slice the bounds checks complain of, until none does.
func (c *call) fit(t *testing.T) bool {
	for range 400 {
		fault := func() (fault any) {
			defer func() { fault = recover() }()
			c.kernel.Call(c.arguments(func(bytes int) []byte { return make([]byte, bytes+8)[:bytes] }, nil))
			return nil
		}()
		if fault == nil {
			return true
		}
		var index, length int
		if _, err := fmt.Sscanf(fmt.Sprint(fault), "runtime error: index out of range [%d", &index); err != nil {
			t.Fatal(fault)
		}
		if origin := slices.Index(c.roles, "apart"); index < 0 && origin >= 0 {
			c.sizes[origin][0] += 4 * Lanes // the kernel walks backwards from here
			continue
		}
		_, err := fmt.Sscanf(fmt.Sprint(fault), "runtime error: index out of range [%d] with length %d", &index, &length)
		if index >= 0 && index < length {
			index = 2 * length // on arm64, Go reports some constant indices as 0
		}
		if err != nil || index >= fenceBytes/8 || !c.lengthen(length, index+1) {
			break
		}
	}
	return false
}

// lengthen changes one slice of the given length. One that sets the count goes last.
func (c *call) lengthen(from, to int) bool {
	for _, counts := range []bool{false, true} {
		for p, role := range c.roles {
			for depth, typ := 0, c.kernel.Type().In(p); typ.Kind() == reflect.Slice; depth, typ = depth+1, typ.Elem() {
				if c.sizes[p][depth] == from && counts == (role == "n" || role == "cases") {
					c.sizes[p][depth] = to
					return true
				}
			}
		}
	}
	return false
}

// run returns all that the slices hold after the call, and its result.
func (c *call) run(t *testing.T) (values []float64) {
	var fences fences
	args := c.arguments(func(bytes int) []byte { return fences.take(t, bytes, c.seed%2 == 0) }, rand.New(rand.NewPCG(c.seed, 2)))
	results := c.kernel.Call(args)
	if len(results) > 0 && results[0].Bool() {
		args = nil // how much it stored before it stopped depends on the width of a vector
	}
	for _, v := range append(args, results...) {
		values = flatten(values, v)
	}
	fences.release(t)
	return values
}
