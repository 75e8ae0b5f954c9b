package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/seispipe/pipe/io/volume"
)

// A survey is a synthetic input.
type survey struct {
	shape  volume.Shape
	form   form
	stages string // applied before it is stored
	// channels, if set, makes it shots. Its shape is then lines, shots and samples.
	channels int
}

// A form is how a survey is stored.
type form int

const (
	npy form = iota
	ieee
	ibm
	crosslineSorted // IEEE
	ragged          // IEEE
	shuffled        // IEEE
	northUp         // IEEE, in the middle of a synthetic of its [turned] shape
	unstored        // computed as it is read
)

// The bytes of SEG-Y's headers.
const fileHeader, traceHeader = 3600, 240

func cube(edge int) volume.Shape { return volume.Shape{edge, edge, edge} }

func f3() volume.Shape { return volume.Shape{651, 951, 462} }

// standard returns the survey that the targets for speed are set on.
func (b *bench) standard() survey { return survey{shape: cube(sized(b, 400, 64))} }

func (s survey) extension() string {
	if s.form == npy || s.form == unstored {
		return ".npy"
	}
	return ".sgy"
}

func (s survey) synthetic() string {
	if s.channels > 0 {
		return fmt.Sprintf("synthetic: {shape: [%d, %d, %d], channels: %d}\n%s", s.shape[0], s.shape[1], s.shape[2], s.channels, s.stages)
	}
	return fmt.Sprintf("synthetic: {shape: [%d, %d, %d]}\n%s", s.shape[0], s.shape[1], s.shape[2], s.stages)
}

// source returns the stages that give a survey to a workflow.
func (b *bench) source(s survey) (string, error) {
	if s.form == unstored {
		return s.synthetic(), nil
	}
	name, err := b.file(s)
	return "{read: " + name + ", as: source}", err
}

// file returns the name of a survey's file, which it makes the first time and
// leaves in the page cache.
func (b *bench) file(s survey) (name string, err error) {
	if name, ok := b.surveys[s]; ok {
		return name, nil
	}
	name = fmt.Sprintf("survey-%v-%x%s", s.shape, crc32.ChecksumIEEE(fmt.Append(nil, s)), s.extension())
	switch s.form {
	case crosslineSorted:
		err = b.pickTraces(s, name, func(n int) (int, bool) { return n%s.shape[0]*s.shape[1] + n/s.shape[0], true })
	case shuffled:
		order := rand.New(rand.NewPCG(1, 2)).Perm(int(s.shape.Traces()))
		err = b.pickTraces(s, name, func(n int) (int, bool) { return order[n], true })
	case ragged:
		err = b.pickTraces(s, name, func(n int) (int, bool) { return n, inOutline(s.shape, n) })
	case northUp:
		err = b.pickTraces(s, name, func(n int) (int, bool) { return n, true })
	case ibm:
		err = b.untimed(s.synthetic(), "write: {sample_format: 1, path: "+name+"}")
	default:
		err = b.untimed(s.synthetic(), "write: "+name)
	}
	if err == nil {
		b.surveys[s] = name
		_, err = b.checksum(name)
	}
	return name, err
}

// discard deletes a survey's file.
func (b *bench) discard(s survey) error {
	defer delete(b.surveys, s)
	return os.Remove(b.path(b.surveys[s]))
}

// untimed runs a workflow that serves an experiment, and is not part of it.
func (b *bench) untimed(stages ...string) error {
	if err := b.writeWorkflow(stages...); err != nil {
		return err
	}
	_, _, err := measure(b.command(b.pipe, "run", workflowFile, "--quiet", "--force", "--memory", "256MiB"))
	return err
}

// pickTraces writes traces of an inline-sorted survey. pick says which comes n-th, if any.
func (b *bench) pickTraces(s survey, name string, pick func(n int) (from int, ok bool)) error {
	plain := s
	plain.form = ieee
	sorted, err := b.file(plain)
	if err != nil {
		return err
	}
	in, err := os.Open(b.path(sorted))
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(b.path(name))
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(out, mebibyte/4)
	_, err = io.CopyN(w, in, fileHeader)
	trace := make([]byte, traceHeader+4*s.shape[2])
	for n := 0; n < int(s.shape.Traces()) && err == nil; n++ {
		from, ok := pick(n)
		if !ok {
			continue
		}
		if _, err = in.ReadAt(trace, int64(fileHeader+from*len(trace))); err == nil {
			if s.form == northUp {
				placeNorthUp(trace, s.shape, from)
			}
			_, err = w.Write(trace)
		}
	}
	return errors.Join(err, w.Flush(), out.Sync(), out.Close())
}

// turned returns the shape of the grid that holds a square one, turned by 30°.
func turned(s volume.Shape) volume.Shape {
	edge := int(math.Ceil(float64(s[0]) * (1 + math.Sqrt(3)) / 2))
	return volume.Shape{edge, edge, s[2]}
}

// placeNorthUp gives the header of trace n its coordinates, in cm.
func placeNorthUp(header []byte, s volume.Shape, n int) {
	const bin, scalarAt, xAt, yAt = 2500, 70, 180, 184
	half := float64(turned(s)[0]-1) / 2
	x := 500_000_00 + bin*(half*(math.Sqrt(3)+1)/2+float64(n%s[1]-s[1]/2))
	y := 6_000_000_00 + bin*(half*(math.Sqrt(3)-1)/2+float64(n/s[1]-s[0]/2))
	binary.BigEndian.PutUint16(header[scalarAt:], 1<<16-100)
	binary.BigEndian.PutUint32(header[xAt:], uint32(x))
	binary.BigEndian.PutUint32(header[yAt:], uint32(y))
}

// checksum returns the CRC-32C of a file, which costs no more than reading it.
func (b *bench) checksum(name string) (uint32, error) {
	file, err := os.Open(b.path(name))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err = io.Copy(sum, file)
	return sum.Sum32(), err
}
