//go:build slurm

package slurm

import (
	"os"
	"syscall"
	"testing"
)

// TestAFullDisk is here because it too needs root.
func TestAFullDisk(t *testing.T) {
	for lacking, fill := range map[string]string{
		"bytes":  "cat /dev/zero >$0/filler",
		"inodes": "n=0; while true >$0/filler$n; do n=$((n+1)); done",
	} {
		t.Run(lacking, func(t *testing.T) {
			f := newFolder(t, "work")
			f.check(os.Mkdir(f.path("disk"), 0o777))
			f.shell(0, "mount -t tmpfs -o size=4m,nr_inodes=64 none disk")
			t.Cleanup(func() { f.check(syscall.Unmount(f.path("disk"), 0)) })
			const job, home = " small.yaml --set out=disk/a.zarr", "disk/.a.zarr.pipe"
			fillUp := func(dir string) { f.shell(0, "mkdir -p "+home+"/data; sh -c '"+fill+"' "+dir+"; true") }

			f.contains(f.shell(0, "pipe plan --set inlines=100"+job), "the disk of disk has")
			f.shell(3, "pipe run --set inlines=100"+job)

			fillUp(home + "/data")
			f.contains(f.shell(0, "pipe clean"+job), "Removed")
			fillUp(home + "/data")
			f.contains(f.shell(0, "pipe run --force"+job), "Wrote")

			// What fills it is not pipe's, and stays.
			fillUp("disk")
			f.contains(f.shell(0, "pipe clean disk && test ! -e "+home+" && ls disk"), "a.zarr\n", "filler")
		})
	}
}
