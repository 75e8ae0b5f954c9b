package sorting

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

const traceBytes = 1001

// A shuffled file has a trace at each of these positions, inline by inline.
type shuffled []int

func (f shuffled) Scattered(context.Context) (int64, int, int64, error) {
	return 0, traceBytes, int64(len(f)), nil
}

func (f shuffled) EachPosition(visit func(int64)) error {
	for _, position := range f {
		visit(int64(position))
	}
	return nil
}

// A disk counts its reads.
type disk struct {
	data  []byte
	reads atomic.Int64
}

func (d *disk) ReadAt(p []byte, offset int64) (int, error) {
	d.reads.Add(1)
	return bytes.NewReader(d.data).ReadAt(p, offset)
}

// into returns a move that writes to dst, and holds Done to what has been written.
func into(t *testing.T, dst []byte, from *disk) Move {
	return Move{
		From: from, Scratch: t.TempDir(),
		Write: func(first int, traces []byte) error { copy(dst[first*traceBytes:], traces); return nil },
		Done: func(first int, traces []byte) error {
			if !bytes.HasPrefix(dst[first*traceBytes:], traces) {
				t.Errorf("traces from %d on are done before they are written", first)
			}
			return nil
		},
	}
}

func example(t *testing.T, count int, memory int64) (s *Sort, file, sorted []byte) {
	random := rand.NewChaCha8([32]byte{})
	order, file := shuffled(rand.New(random).Perm(count)), make([]byte, count*traceBytes)
	_, _ = random.Read(file)
	for _, position := range order {
		sorted = append(sorted, file[position*traceBytes:][:traceBytes]...)
	}
	whole, err := New(t.Context(), order)
	if err != nil {
		t.Fatal(err)
	}
	s, fits := whole.Within(max(memory, whole.Least()))
	if _, less := whole.Within(whole.Least() - 1); !fits || less || s.Memory() > max(memory, whole.Least()) {
		t.Fatalf("%+v does not keep to %d bytes", s, memory)
	}
	return s, file, sorted
}

func TestTracesAreSortedAndPutBackInAnyMemory(t *testing.T) {
	const count = 5003
	for memory, want := range map[int64][2]int{0: {2, 2}, 1 << 20: {2, 2}, 3 << 20: {3, 1}, 16 << 20: {1, 1}} {
		s, file, sorted := example(t, count, memory)
		if reads, writes := s.Traffic(); [2]int{reads, writes} != want {
			t.Errorf("in %d bytes, %d reads and %d writes are expected, not %v", memory, reads, writes, want)
		}
		got, from := make([]byte, len(file)), &disk{data: file}
		m := into(t, got, from)
		if err := errors.Join(s.Gather(t.Context(), m, 40, count), s.Gather(t.Context(), m, 0, 40)); err != nil || !bytes.Equal(got, sorted) {
			t.Errorf("in %d bytes, the traces are not sorted: %v", memory, err)
		}
		if reads := from.reads.Load(); memory > 0 && reads > count/10 {
			t.Errorf("in %d bytes, %d traces took %d reads", memory, count, reads)
		}
		if err := s.Scatter(t.Context(), into(t, got, &disk{data: sorted})); err != nil || !bytes.Equal(got, file) {
			t.Errorf("in %d bytes, the traces are not put back: %v", memory, err)
		}
		if left, _ := os.ReadDir(m.Scratch); len(left) > 0 {
			t.Errorf("%v is left in scratch", left)
		}
	}
}

func TestAFaultEndsASort(t *testing.T) {
	s, file, _ := example(t, 500, 1<<20)
	m := into(t, make([]byte, len(file)), &disk{data: file[:len(file)-1]})
	if err := s.Gather(t.Context(), m, 0, s.Count); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("a short file gave %v", err)
	}
	m.From, m.Write = &disk{data: file}, func(int, []byte) error { return syscall.ENOSPC }
	if err := s.Gather(t.Context(), m, 0, s.Count); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a full disk gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Gather(ctx, m, 0, s.Count); !errors.Is(err, context.Canceled) {
		t.Errorf("a signal gave %v", err)
	}
}
