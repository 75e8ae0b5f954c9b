package main

import "os"

// shotsToStack sorts, moves out and stacks 400 MB of shots, and ten times as many.
func shotsToStack(b *bench) error {
	const growth, mostTime = 10, 11
	if err := os.WriteFile(b.path(picksFile), []byte(picks), 0o666); err != nil {
		return err
	}
	stack := func(count int) contender {
		return b.timed(job{input: shots(count), stages: "sort: cmp\nnmo: " + picksFile + "\nstack", memory: 96 * mebibyte})
	}
	few := sized(b, 2240, 20)
	c, err := b.interleave(stack(few), stack(growth*few))
	if err != nil {
		return err
	}
	t := newTable("Shots", costHeadings)
	t.row(few, c[0])
	t.row(growth*few, c[1])
	t.row("Ratio", atMost(c[1].wall/c[0].wall, mostTime), atMost(c[1].cpu/c[0].cpu, mostTime), times(float64(c[1].peak)/float64(c[0].peak)))
	b.show(t, "`sort`, `nmo` and `stack` on SEG-Y shots of 80 channels and 500 samples, within 96 MiB, with two workers.")
	return nil
}
