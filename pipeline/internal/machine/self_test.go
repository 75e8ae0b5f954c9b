package machine

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestPeakOutlastsASpike(t *testing.T) {
	before := RSS()
	spike, err := unix.Mmap(-1, 0, int(64*mib), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	for n := 0; n < len(spike); n += 4096 {
		spike[n] = 1
	}
	during := RSS()
	if err := unix.Munmap(spike); err != nil {
		t.Fatal(err)
	}
	if after, peak := RSS(), PeakRSS(); during < before+60*mib || after > during-60*mib || peak < during-2*mib {
		t.Errorf("before %d, during %d, after %d, peak %d", before, during, after, peak)
	}
}

func TestProcessor(t *testing.T) {
	if name := Processor(); name == "" || name != Processor() {
		t.Errorf("got %q, then %q", name, Processor())
	}
}

func BenchmarkProcessor(b *testing.B) {
	for b.Loop() {
		Processor()
	}
}
