//go:build slurm

package slurm

import (
	"os"
	"testing"
)

// Patches, a sweep over two inputs and wide halos each divide work in a way of their own.
func TestProcessingOnThreeNodesAndAfterAKill(t *testing.T) {
	f := newFolder(t, "work")
	f.check(os.WriteFile(f.path("w.yaml"), []byte(`params: {out: nodes}
stages:
  - synthetic: {shape: [60, 70, 120]}
    as: raw
  - fx_decon: {}
  - match: raw
  - migrate: {velocity: 2500m/s, aperture: 150m}
  - write: $out/migrated.sgy
  - fault_likelihood: thinned
  - write: $out/faults.npy
`), 0o666))
	f.shell(0, "pipe run w.yaml --set out=whole --workers 1 && pipe submit w.yaml --nodes 3 --wait")
	f.shell(0, `pipe run w.yaml --set out=killed --chunking 8x35x120 &
		until ls killed/.*.pipe/journal.* || ! kill -0 $!; do sleep 0.05; done; kill -9 $!; wait
		test ! -e killed/faults.npy && pipe run w.yaml --set out=killed`)
	f.shell(0, "for name in migrated.sgy faults.npy; do cmp whole/$name nodes/$name && cmp whole/$name killed/$name || exit; done")
}

func TestGathersOnThreeNodes(t *testing.T) {
	f := newFolder(t, "work")
	f.check(os.WriteFile(f.path("shots.yaml"), []byte("stages:\n  - synthetic: {shape: [1, 300, 250], channels: 48}\n  - write: shots.sgy\n"), 0o666))
	f.check(os.WriteFile(f.path("w.yaml"), []byte(`params: {out: nodes}
stages:
  - read: shots.sgy
  - sort: cmp
  - nmo: 2200m/s
  - write: $out/cmps.sgy
  - stack:
  - write: $out/stack.sgy
`), 0o666))
	f.shell(0, "pipe run shots.yaml && pipe run w.yaml --set out=whole --workers 1")
	f.contains(f.shell(0, "pipe submit w.yaml --nodes 3 --wait"), "3 done")
	f.shell(0, "cmp whole/cmps.sgy nodes/cmps.sgy && cmp whole/stack.sgy nodes/stack.sgy")
}
