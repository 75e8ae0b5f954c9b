package segy

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/seispipe/pipe/io/arrowipc"
	"github.com/seispipe/pipe/io/internal/formattest"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/io/zarr"
)

// randomCells returns a ragged grid that reaches its corners, in one of the
// orders met in the field.
func randomCells(rng *rand.Rand, inlines, crosslines int) [][2]int {
	holes := rng.IntN(3)
	at := slices.DeleteFunc(cells(inlines, crosslines), func(c [2]int) bool {
		return c[0] != 10 && c[1] != 20 && rng.IntN(8) < holes
	})
	if rng.IntN(4) == 0 {
		rng.Shuffle(len(at), func(a, b int) { at[a], at[b] = at[b], at[a] })
		return at
	}
	major, signs, serpentine := rng.IntN(2), [2]int{2*rng.IntN(2) - 1, 2*rng.IntN(2) - 1}, rng.IntN(4) == 0
	slices.SortFunc(at, func(a, b [2]int) int {
		along := signs[1] * cmp.Compare(a[1-major], b[1-major])
		if serpentine && a[major]%2 == 1 {
			along = -along
		}
		return cmp.Or(signs[0]*cmp.Compare(a[major], b[major]), along)
	})
	return at
}

func randomSelection(rng *rand.Rand, shape volume.Shape) (s volume.Selection) {
	for axis, n := range shape {
		s.Step[axis], s.Count[axis] = 1, n
		if rng.IntN(2) == 0 {
			s.Origin[axis], s.Step[axis] = rng.IntN(n), 1+rng.IntN(3)
			s.Count[axis] = 1 + rng.IntN((n-1-s.Origin[axis])/s.Step[axis]+1)
		}
	}
	return s
}

// part returns the file that a selection from f should be written as.
func (f *fixture) part(s volume.Selection) *fixture {
	want := &fixture{little: f.little, head: slices.Clone(f.head)}
	for _, t := range f.traces {
		kept := true
		for axis, index := range [2]int{t.cell[0] - 10, t.cell[1] - 20} {
			n := index - s.Origin[axis]
			kept = kept && n >= 0 && n%s.Step[axis] == 0 && n/s.Step[axis] < s.Count[axis]
		}
		if !kept {
			continue
		}
		data := make([]byte, 4*s.Count[2])
		for k := 0; k < s.Count[2] && f.order().Uint16(t.header[28:]) != 2; k++ {
			copy(data[4*k:][:4], t.data[4*(s.Origin[2]+k*s.Step[2]):])
		}
		want.traces = append(want.traces, trace{t.cell, slices.Clone(t.header), data})
	}
	if f.little {
		want.raised()
	}
	count, interval := uint16(s.Count[2]), uint16(4000*s.Step[2])
	return want.set(3221, count).set(115, count).set(3217, interval).set(117, interval).set(109, int16(4*s.Origin[2]))
}

func TestRoundTrip(t *testing.T) {
	for seed := range 100 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			shape := volume.Shape{1 + rng.IntN(24), 1 + rng.IntN(24), 1 + rng.IntN(9)}
			switch seed % 25 { // past the sizes of buffers
			case 0:
				shape[0], shape[1] = 3, 1200
			case 1:
				shape[0], shape[1] = 700, 3
			case 2:
				shape[2] = 3000
			}
			f := build(randomCells(rng, shape[0], shape[1]), shape[2], rng.IntN(2) == 0).word(233, func(_, _, _ int) int { return rng.Int() })
			for range rng.IntN(4) {
				f.setIn(rng.IntN(len(f.traces)), 29, int16(2))
			}
			memory := []int64{0, 1, 4096}[rng.IntN(3)]
			src := f.open(t, volume.ReadOptions{Workers: rng.IntN(4), Memory: memory, Scratch: t.TempDir()})
			f.survey(geometry(shape[0], shape[1], shape[2])).Check(t, rng, src)
			if resident := src.Info().Resident - 3600; memory > 0 && resident > memory {
				t.Errorf("the index holds %d bytes of %d", resident, memory)
			}
			if carrier := rng.IntN(4); carrier < 2 {
				format := []volume.Format{zarr.Format(), arrowipc.Format()}[carrier]
				whole := everything(t, src)
				path := filepath.Join(t.TempDir(), "carrier")
				whole.Write(t, rng, format, volume.Output{Path: path, Origin: src})
				src = formattest.Open(t, format, path, volume.ReadOptions{})
			}
			s := randomSelection(rng, shape)
			part, out := selected(t, src, s), volume.Output{Origin: src, Memory: memory, Scratch: t.TempDir()}
			if want := f.part(s); len(want.traces) > 0 {
				checkBytes(t, write(t, part, Format(), out), want.bytes())
			}

			// With its holes filled, any part reads back whole, whatever it inherits.
			format := []volume.Format{Format(), SeismicUnix()}[rng.IntN(2)]
			out.Options = volume.WriteOptions{FillHoles: true, ByteOrder: []string{"", "big", "little"}[rng.IntN(3)]}
			if rng.IntN(3) == 0 {
				out.Origin = nil
			}
			path := write(t, part, format, out)
			for _, lines := range []*volume.Lines{&part.Geometry.Inline, &part.Geometry.Crossline} {
				if lines.Count == 1 {
					lines.Step = 1
				}
			}
			part.Check(t, rng, formattest.Open(t, format, path, volume.ReadOptions{}))
		})
	}
}

func TestFilledHolesKeepTheOrder(t *testing.T) {
	all := slices.SortedStableFunc(slices.Values(cells(4, 5)), func(a, b [2]int) int { return cmp.Compare(b[1], a[1]) })
	src := build(slices.Delete(slices.Clone(all), 6, 7), 6, false).open(t, volume.ReadOptions{})
	if !src.Info().Layout.CrosslineSorted {
		t.Error("the file is not seen to be sorted by crossline")
	}
	want := build(all, 6, false).setIn(6, 29, int16(2)).setIn(6, 1, []int32{4, 7}).setIn(6, 71, int16(1))
	clear(want.traces[6].data)
	checkBytes(t, convert(t, src, Format(), volume.Output{Options: volume.WriteOptions{FillHoles: true}}), want.bytes())
}

func TestDroppedDuplicateLeavesNoGap(t *testing.T) {
	src := build(slices.Insert(cells(4, 5), 3, [2]int{12, 22}), 6, false).open(t, volume.ReadOptions{Duplicates: "last"})
	checkBytes(t, convert(t, src, Format(), volume.Output{}), plain().bytes())
}

func TestOutlineWithoutHeadersIsTheLiveTraces(t *testing.T) {
	f := build(slices.Delete(cells(4, 5), 6, 9), 6, false)
	s := f.survey(geometry(4, 5, 6))
	src := formattest.Open(t, Format(), write(t, s, Format(), volume.Output{}), volume.ReadOptions{})
	s.Check(t, seeded(), src)
	positions := make([]int64, 5)
	must(t, src.Info().Headers.Positions(1, 0, positions))
	if !slices.Equal(positions, []int64{5, -1, -1, -1, 6}) {
		t.Errorf("the positions of the second inline are %v", positions)
	}
}
