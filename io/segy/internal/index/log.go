package index

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// A Cell is an inline and a crossline.
type Cell = [2]int

// A stretch is neighbours in a file whose cells are evenly spaced on one line.
type stretch struct {
	first, step Cell
	count       int
	dead        bool
}

func (s stretch) at(n int) Cell { return Cell{s.first[0] + n*s.step[0], s.first[1] + n*s.step[1]} }

// A Log records the cell of each trace of a file, in order, in a few bytes for
// each stretch of a line. A long one moves to a scratch file.
type Log struct {
	limits  Limits
	open    stretch
	before  Cell // where the stretch before the open one started
	traces  int64
	ranges  [2]Range
	encoded []byte
	file    *os.File
	spilled int64
	lossy   bool
}

// NewLog returns an empty log.
func NewLog(limits Limits) *Log { return &Log{limits: limits} }

// Add records the next trace. A scan calls it for every trace, and arrays would not
// stay in registers.
func (l *Log) Add(inline, crossline int, dead bool) error {
	s := &l.open
	if s.count == 1 && (inline == s.first[0] || crossline == s.first[1]) {
		s.step = Cell{inline - s.first[0], crossline - s.first[1]}
	}
	if s.count > 0 && dead == s.dead && inline == s.first[0]+s.count*s.step[0] && crossline == s.first[1]+s.count*s.step[1] {
		s.count++
		return nil
	}
	err := l.End()
	l.open = stretch{first: Cell{inline, crossline}, count: 1, dead: dead}
	return err
}

// End brings the log up to date with the traces added so far.
func (l *Log) End() error {
	s := l.open
	if s.count == 0 {
		return nil
	}
	if s.count == 1 {
		s.step = Cell{}
	}
	for axis := range l.ranges {
		r := &l.ranges[axis]
		if l.traces == 0 {
			*r = Range{Min: s.first[axis], Max: s.first[axis]}
		}
		r.Include(s.first[axis], l.traces)
		r.Include(s.at(s.count - 1)[axis], l.traces+int64(s.count)-1)
		r.Step = gcd(r.Step, s.step[axis])
	}
	l.traces += int64(s.count)
	l.open = stretch{}
	if l.lossy {
		return nil
	}
	count := s.count
	if s.dead {
		count = -count
	}
	for _, v := range [...]int{count, s.first[0] - l.before[0], s.first[1] - l.before[1], s.step[0], s.step[1]} {
		l.encoded = binary.AppendVarint(l.encoded, int64(v))
	}
	l.before = s.first
	return l.spill()
}

// mostHeld returns the bytes past which the log moves to its file.
func (l *Log) mostHeld() int { return int(min(max(l.limits.bytes()/8, 4<<10), 256<<10)) }

func (l *Log) spill() (err error) {
	if len(l.encoded) < l.mostHeld() {
		return nil
	}
	if l.file == nil {
		if l.file, err = l.limits.scratchFile(); err != nil {
			return err
		}
	}
	if _, err := l.file.Write(l.encoded); err != nil {
		return scratchError(err)
	}
	l.spilled += int64(len(l.encoded))
	l.encoded = l.encoded[:0]
	return nil
}

// Bytes returns the length of the record, up to the last [Log.End].
func (l *Log) Bytes() int64 { return l.spilled + int64(len(l.encoded)) }

// Ranges returns the inlines and crosslines seen, up to the last [Log.End].
func (l *Log) Ranges() [2]Range { return l.ranges }

// Record returns the cells logged.
func (l *Log) Record() Record {
	return func() io.Reader {
		if l.file == nil {
			return bytes.NewReader(l.encoded)
		}
		// Scratch may be distant, so it is read in pieces as large as it was written in.
		spilled := bufio.NewReaderSize(io.NewSectionReader(l.file, 0, l.spilled), l.mostHeld())
		return io.MultiReader(spilled, bytes.NewReader(l.encoded))
	}
}

// Discard frees the record. The log goes on following the ranges.
func (l *Log) Discard() {
	if l.file != nil {
		l.file.Close()
	}
	l.file, l.encoded, l.lossy = nil, nil, true
}

// A Record opens the encoded cells of a [Log], each time from the start.
type Record func() io.Reader

// replay calls visit with each stretch and the position of its first trace.
func (r Record) replay(visit func(position int64, s stretch) error) error {
	in := bufio.NewReader(r())
	var s stretch
	for position := int64(0); ; position += int64(s.count) {
		var v [5]int
		for n := range v {
			read, err := binary.ReadVarint(in)
			if errors.Is(err, io.EOF) && n == 0 {
				return nil
			} else if err != nil {
				return fmt.Errorf("reading the trace index: %w", err)
			}
			v[n] = int(read)
		}
		s = stretch{Cell{s.first[0] + v[1], s.first[1] + v[2]}, Cell{v[3], v[4]}, max(v[0], -v[0]), v[0] < 0}
		if err := visit(position, s); err != nil {
			return err
		}
	}
}
