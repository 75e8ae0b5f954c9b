package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/seispipe/pipe/io/volume"
)

// served is what slowfs has counted.
type served struct {
	Reads     int64 `json:"reads"`
	ReadBytes int64 `json:"read_bytes"`
	Writes    int64 `json:"writes"`
}

// onDistantStorage times the chain on a mount whose every request waits, against dd. It needs root.
func onDistantStorage(b *bench) error {
	server := filepath.Join(b.home, "slowfs")
	build := b.command("go", "build", "-buildvcs=false", "-o", server, ".")
	build.Dir = filepath.Join(b.root, "examples", "tools", "slowfs")
	if _, _, err := measure(build); err != nil {
		return err
	}
	shape := sized(b, volume.Shape{400, 266, 500}, volume.Shape{40, 30, 100})
	t := newTable("Job", costHeadings, "Wall time against dd", "Times read", "Reads", "Writes")
	for _, row := range []struct {
		name, output string
		form         form
		most         float64
	}{
		{"SEG-Y to SEG-Y", "result.sgy", ieee, 1}, {"SEG-Y to Zarr", "result.zarr", ieee, 1},
		{"By crossline, to SEG-Y", "result.sgy", crosslineSorted, 2}, {"By crossline, to Zarr", "result.zarr", crosslineSorted, 2},
		{"Unsorted, to SEG-Y", "result.sgy", shuffled, 2}, {"Unsorted, to Zarr", "result.zarr", shuffled, 2},
		{"Ragged, to SEG-Y", "result.sgy", ragged, 1},
	} {
		input := survey{shape: shape, form: row.form}
		name, err := b.file(input)
		if err != nil {
			return err
		}
		var counts, ignored served
		c, err := b.interleave(b.mounted(server, &ignored, func(m *bench) contender { return m.syncedCopy(input, 4*mebibyte) }),
			b.mounted(server, &counts, func(m *bench) contender {
				return m.timed(job{input: input, stages: chain, last: "write: " + filepath.Join(outputs, row.output), memory: 256 * mebibyte})
			}))
		info, statErr := os.Stat(b.path(name))
		if err := cmp.Or(err, statErr); err != nil {
			return err
		}
		t.row(row.name, c[1], atMost(c[1].wall/c[0].wall, row.most), times(float64(counts.ReadBytes)/float64(info.Size())), counts.Reads, counts.Writes)
	}
	b.show(t, "The chain on %v within 256 MiB, with two workers, on slowfs: each request waits 2 ms, and nothing is cached.\n"+
		"The input has not been scanned before. The copy is `dd bs=4M conv=fsync` on the same mount.", shape)
	return nil
}

// mounted returns a contender that sees the experiment's folder through slowfs.
func (b *bench) mounted(server string, counts *served, on func(*bench) contender) contender {
	return func() (c cost, err error) {
		m := *b
		if m.dir, err = os.MkdirTemp(b.home, "mount-"); err != nil {
			return c, err
		}
		var printed bytes.Buffer
		// An interrupt must not reach the server while the job still holds the mount busy.
		cmd := exec.Command(server, b.dir, m.dir) //nolint:noctx // it is stopped below
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Stdout, cmd.Stderr = &printed, os.Stderr
		if err := cmd.Start(); err != nil {
			return c, err
		}
		err = fmt.Errorf("%s did not mount; it needs root and /dev/fuse", server)
		for wait := time.Millisecond; wait < 10*time.Second; wait *= 2 {
			if entries, _ := os.ReadDir(m.dir); len(entries) > 0 { // it is empty until then
				c, err = on(&m)()
				break
			}
			time.Sleep(wait)
		}
		if err := errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
			return c, err
		}
		return c, json.Unmarshal(printed.Bytes(), counts)
	}
}
