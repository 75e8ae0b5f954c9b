package synthetic

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/seispipe/pipe/io/volume"
)

// The acquisition, in metres. A vessel sails east along each line with one cable behind it.
const (
	nearOffset, spacing = 100, 25 // of shots, of channels and of lines
	cmpSpacing          = spacing / 2.0
	westEdge, southEdge = 500_000, 6_000_000
	headerBytes         = 240
)

// rmsVelocity is that of the earth under the shots, at a time in seconds.
func rmsVelocity(t float64) float64 { return 1800 + 600*t }

// shots is a source of shot gathers over bent reflectors and point diffractors. The ID of
// a trace counts channels, then shots, then lines.
type shots struct {
	geometry              volume.Geometry
	lines, each, channels int
	seed                  uint64
	relief                surface
	noise                 noise
	wavelet               [2*waveletReach*phases + 1]float32
}

func shotGeometry(shape volume.Shape, channels int) volume.Geometry {
	g := volume.Numbered(volume.Shape{1, shape[0] * shape[1], shape[2]})
	g.Samples.Assumed, g.LengthUnit, g.Kind = false, volume.Metres, volume.GatherKind
	g.Gathers = volume.Gathers{
		By: volume.ByShot, Fold: channels, OffsetUnit: volume.Metres, Farthest: float64(nearOffset + spacing*(channels-1)),
		Headers: volume.HeaderEncoding{TraceBytes: headerBytes, CrosslineByte: 21, CrosslineWidth: 4},
	}
	if h := &g.Gathers.Headers; shape[0] > 1 {
		h.InlineByte, h.InlineWidth, h.CrosslineByte = 189, 4, 193
	}
	return g
}

func newShots(shape volume.Shape, channels int, seed uint64, noiseRMS float64) *shots {
	random := rand.New(rand.NewPCG(seed, 1))
	s := &shots{
		geometry: shotGeometry(shape, channels), lines: shape[0], each: shape[1], channels: channels,
		seed: random.Uint64(), relief: newSurface(random, 0.25, 410, 190),
	}
	s.noise.fill(random, noiseRMS)
	for n := range s.wavelet {
		u := math.Pi * peakFrequency * (float64(n)/phases - waveletReach)
		s.wavelet[n] = float32((1 - 2*u*u) * math.Exp(-u*u))
	}
	return s
}

func (s *shots) Info() volume.Info {
	file := make([]byte, 3600)
	for card := range 40 {
		copy(file[80*card:], fmt.Sprintf("C%2d %-76s", card+1, map[int]string{0: "SYNTHETIC SHOTS", 1: "RMS VELOCITY 1800 M/S + 600 M/S A SECOND"}[card]))
	}
	// The traces of a shot, their interval, count and format, their order, metres, and revision 1.
	for at, value := range map[int]int{3213: s.channels, 3217: 4000, 3221: s.geometry.Samples.Count, 3225: 5, 3229: 1, 3255: 1, 3501: 0x100, 3503: 1} {
		binary.BigEndian.PutUint16(file[at-1:], uint16(value))
	}
	return volume.Info{
		Geometry: s.geometry, LiveTraces: s.geometry.Shape().Traces(), Resident: 128 << 10,
		Listing: &volume.Listing{List: s.list, Headers: s.headers, File: file},
		Facts:   []volume.Fact{{Name: "format", Value: "synthetic"}, {Name: "seed", Value: strconv.FormatUint(s.seed, 10)}},
	}
}

// A station places a trace. Its CMP counts from 0, at the far end of the first shot's cable.
type station struct{ line, shot, channel, cmp, offset int }

func (s *shots) station(id int64) station {
	shot, channel := int(id/int64(s.channels)), int(id%int64(s.channels))
	return station{shot / s.each, shot, channel, 2*(shot%s.each) + s.channels - 1 - channel, nearOffset + spacing*channel}
}

func (s *shots) list(dst []volume.Entry, _, j int) ([]volume.Entry, error) {
	for channel := range s.channels {
		dst = append(dst, volume.Entry{ID: int64(j)*int64(s.channels) + int64(channel), Offset: float32(nearOffset + spacing*channel)})
	}
	return dst, nil
}

func (s *shots) headers(dst []byte, entries []volume.Entry) error {
	for n := range entries {
		s.header(dst[n*headerBytes:][:headerBytes], entries[n].ID)
	}
	return nil
}

func (s *shots) header(dst []byte, id int64) {
	at := s.station(id)
	// Coordinates are in decimetres.
	x, y := 10*westEdge+int(10*cmpSpacing)*at.cmp, 10*(southEdge+spacing*at.line)
	clear(dst)
	for _, w := range [...][2]int{
		{1, int(id) + 1}, {5, int(id) + 1}, {9, at.shot + 1}, {13, at.channel + 1}, {21, at.cmp + 1}, {37, at.offset},
		{73, x + 5*at.offset}, {77, y}, {81, x - 5*at.offset}, {85, y}, {181, x}, {185, y},
	} {
		binary.BigEndian.PutUint32(dst[w[0]-1:], uint32(w[1]))
	}
	if s.lines > 1 {
		binary.BigEndian.PutUint32(dst[188:], uint32(at.line+1))
		binary.BigEndian.PutUint32(dst[192:], uint32(at.cmp+1))
	}
	for _, w := range [...][2]int{{29, 1}, {71, -10}, {89, 1}, {115, s.geometry.Samples.Count}, {117, 4000}} {
		binary.BigEndian.PutUint16(dst[w[0]-1:], uint16(w[1]))
	}
}

// trace fills dst with noise, and adds each event at the time that normal moveout gives it.
func (s *shots) trace(dst []float32, id int64) {
	const (
		interval        = 0.004
		layer           = 30     // samples between reflectors
		apart, strength = 120, 3 // CMPs between diffractors, and the amplitude of events
	)
	at, stretch := s.station(id), hash(s.seed+uint64(id))
	for k, a, b := 0, uint32(stretch), uint32(stretch>>32); k < len(dst); k++ {
		dst[k] = s.noise[(a+uint32(k))%noiseSamples] + s.noise[(b+uint32(k))%noiseSamples]
	}
	event := func(t0, amplitude float64) {
		t := math.Hypot(t0, float64(at.offset)/rmsVelocity(t0)) / interval
		for k := max(int(t)-waveletReach+1, 0); k < min(int(t)+waveletReach, len(dst)); k++ {
			dst[k] += float32(amplitude) * s.wavelet[int((float64(k+waveletReach)-t)*phases+0.5)]
		}
	}
	unit := func(n int) float64 { return float64(hash(s.seed^uint64(n)<<20)>>11) / (1 << 53) }
	relief := s.relief.at(float64(2*at.line), float64(at.cmp))
	for n := 2; n*layer < len(dst)+layer; n++ {
		depth := (float64(n) + 0.6*unit(n)) * layer
		event((depth+relief*min(depth/400, 1))*interval, math.Copysign(strength*(0.5+unit(-n)), unit(n+1e6)-0.5))
	}
	for n := max(at.cmp/apart-1, 0); n <= at.cmp/apart+1; n++ {
		apex := (0.25 + 0.5*unit(n+2e6)) * float64(len(dst)) * interval
		distance := math.Hypot(float64(at.cmp-n*apart-apart/2)*cmpSpacing, float64((at.line-s.lines/2)*spacing))
		if fade := 1 - distance/(apart*cmpSpacing); fade > 0 {
			event(math.Hypot(apex, 2*distance/rmsVelocity(apex)), strength*fade)
		}
	}
}

func (s *shots) Read(dst volume.Block, _ []byte) error {
	for j := dst.Box().Min[1]; j < dst.Box().Max[1]; j++ {
		gather := s.geometry.Gather(dst.Trace(0, j))
		gather.SetFold(s.channels)
		for n := range s.channels {
			id := int64(j)*int64(s.channels) + int64(n)
			gather.Label(n, id, float32(s.station(id).offset))
			s.header(gather.Header(n), id)
			s.trace(gather.Trace(n), id)
		}
	}
	dst.SetAllLive()
	return nil
}

// Fetch implements [volume.Fetcher].
func (s *shots) Fetch(entries []volume.Entry, into func(n int) volume.Gather, _ []byte) error {
	for n := range entries {
		s.header(into(n).Header(0), entries[n].ID)
		s.trace(into(n).Trace(0), entries[n].ID)
	}
	return nil
}

func (*shots) Live(i, j int, dst []bool) error { return new(source).Live(i, j, dst) }

func (*shots) Close() error { return nil }
