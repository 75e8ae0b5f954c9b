package uring

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestLayoutsAreTheKernels(t *testing.T) {
	got := [...]uintptr{unsafe.Sizeof(params{}), unsafe.Offsetof(params{}.sq), unsafe.Offsetof(params{}.cq), unsafe.Sizeof(request{}), unsafe.Sizeof(Result{})}
	if want := [...]uintptr{120, 40, 80, 64, 16}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachWriteGivesItsResult(t *testing.T) {
	const depth, rounds = 4, 5 // both queues wrap round
	ring, err := New(depth)
	if err != nil {
		t.Skip("this system has no io_uring:", err)
	}
	defer ring.Close()
	file, err := os.Create(filepath.Join(t.TempDir(), "data"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	data, err := unix.Mmap(-1, 0, depth*rounds, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	for first := 0; first < len(data); first += depth {
		for at := first; at < first+depth; at++ {
			data[at] = byte(at + 1)
			ring.Queue(int(file.Fd()), data[at:at+1], int64(at), 1<<at)
		}
		var tags uint64
		for range depth {
			result, err := ring.Wait()
			if tags |= result.Tag; err != nil || result.Written != 1 {
				t.Fatalf("got %+v, %v", result, err)
			}
		}
		if want := uint64(1<<depth-1) << first; tags != want {
			t.Errorf("got the tags %b, want %b", tags, want)
		}
	}
	if got, err := os.ReadFile(file.Name()); err != nil || !bytes.Equal(got, data) {
		t.Errorf("the file holds %v (error %v), want %v", got, err, data)
	}
	ring.Queue(-1, data, 0, 7)
	if result, err := ring.Wait(); err != nil || result.Tag != 7 || result.Written != -int32(unix.EBADF) {
		t.Errorf("a write to no file gave %+v, %v", result, err)
	}
}
