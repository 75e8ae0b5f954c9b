package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// manyLines times a folder of small lines, and one of ten times as many.
func manyLines(b *bench) error {
	most := sized(b, 1000, 20)
	if err := b.untimed(fmt.Sprintf(`{for: {n: '${1..%d}'}, stages: [synthetic: {shape: [1, '${20 + n * 7 %% 100}', '${250 + n %% 3 * 125}']}, `+
		`write: 'lines/${n %% 10}-${n}.sgy']}`, most)); err != nil {
		return err
	}
	t := newTable("Lines", costHeadings, "Wall time for each")
	for _, row := range []struct {
		pattern string
		lines   int
	}{{"0-*", most / 10}, {"*", most}} {
		run := func() (cost, error) {
			if err := b.clearOutputs(); err != nil {
				return cost{}, err
			}
			c, _, err := measure(b.command("sh", "-c", `ulimit -n 256 && exec "$0" "$@"`, b.pipe, "run", workflowFile, "--quiet", "--memory", "64MiB", "--workers", "2"))
			if written, _ := filepath.Glob(b.path(outputs + "/*.sgy")); err == nil && (len(written) != row.lines || c.peak > tight) {
				err = fmt.Errorf("%d of %d lines were written, in %s", len(written), row.lines, size(c.peak))
			}
			return c, err
		}
		if err := b.writeWorkflow(`{for: {f: '${glob("lines/` + row.pattern + `.sgy")}'}, stages: [read: $f, agc: 200ms, write: '` + outputs + `/${stem(f)}.sgy']}`); err != nil {
			return err
		}
		if _, err := run(); err != nil { // which fits the models
			return err
		}
		c, err := b.interleave(run)
		if err != nil {
			return err
		}
		t.row(row.lines, c[0], seconds(c[0].wall/float64(row.lines)))
	}
	b.show(t, "`agc` on SEG-Y lines of 20 to 119 traces and three trace lengths, within 64 MiB and 256 open files, with two workers.\n"+
		"The time for each line includes its own work and syncs.")
	return os.RemoveAll(b.path("lines"))
}
