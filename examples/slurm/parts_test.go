//go:build slurm

package slurm

import (
	"os"
	"testing"
)

func TestTasksShareTheParts(t *testing.T) {
	f := newFolder(t, "work")
	f.check(os.WriteFile(f.path("make.yaml"), []byte(`stages:
  - for: {n: '${1..7}'}
    stages: [synthetic: {shape: [1, '${10 * n}', 50]}, write: 'lines/${n}.sgy']
`), 0o666))
	f.check(os.WriteFile(f.path("lines.yaml"), []byte(`params: {out: out}
stages:
  - for: {f: '${glob("lines/*.sgy")}'}
    stages: [read: $f, scale: 2, write: '$out/${stem(f)}.sgy']
`), 0o666))
	f.shell(0, "pipe run make.yaml && pipe run lines.yaml --set out=local && mv lines/3.sgy . && head -c 5000 3.sgy >lines/3.sgy")

	f.contains(f.shell(4, "pipe submit lines.yaml --nodes 3 --keep-going --wait"), "7 of 7 parts", "1 part failed", "lines/3.sgy")
	f.contains(f.shell(0, "cp 3.sgy lines && pipe submit lines.yaml --nodes 3 --wait"), "1 of 7 parts", "Wrote out/3.sgy")
	f.shell(0, "for n in 1 2 3 4 5 6 7; do cmp local/$n.sgy out/$n.sgy || exit; done")
}
