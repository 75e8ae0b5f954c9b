package main

import "errors"

func acrossFormats(b *bench) error { return errors.Join(segyAgainstNpy(b), fullSurvey(b)) }

// segyAgainstNpy times the same samples in each form, through much work and through none.
func segyAgainstNpy(b *bench) error {
	t := newTable("Job", "Input", costHeadings, "Wall time against", "Ratio", "With the scan kept")
	for _, work := range []struct{ name, stages string }{{"chain", chain}, {"gaussian", gaussian}, {"copy", ""}} {
		var contenders []contender
		// Each form runs twice in a row, the second time on the scan that the first kept.
		for _, f := range []form{npy, ieee, ibm, crosslineSorted} {
			input := survey{shape: b.standard().shape, form: f}
			contenders = append(contenders, b.timed(job{input: input, stages: work.stages}), b.timed(job{input: input, stages: work.stages, scanned: true}))
		}
		c, err := b.interleave(contenders...)
		if err != nil {
			return err
		}
		row := func(label string, f form, name string, against form, target float64) {
			t.row("", label, c[2*f], name, atMost(c[2*f].wall/c[2*against].wall, target), times(c[2*f+1].wall/c[2*against+1].wall))
		}
		t.row(work.name, ".npy", c[2*npy], "", "", "")
		row("IEEE SEG-Y", ieee, ".npy", npy, 1.25)
		row("IBM SEG-Y", ibm, ".npy", npy, 1.25)
		row("IEEE SEG-Y by crossline", crosslineSorted, "by inline", ieee, 2)
	}
	b.show(t, "%v within 64 MiB, with two workers. SEG-Y is written as IEEE SEG-Y in the input's order, and is %s\n"+
		"larger than .npy for its trace headers. Runs scan those afresh, except in the last column.",
		b.standard().shape, percent(traceHeader/float64(4*b.standard().shape[2])))
	return nil
}

// fullSurvey converts and processes a SEG-Y file of F3's size.
func fullSurvey(b *bench) error {
	input := survey{shape: sized(b, f3(), b.standard().shape), form: ibm}
	c, err := b.interleave(b.syncedCopy(input, mebibyte), b.timed(job{input: input}), b.timed(job{input: input, stages: chain}))
	if err != nil {
		return err
	}
	t := newTable("Job", costHeadings, "Wall time against the copy")
	t.row("Synced copy", seconds(c[0].wall), seconds(c[0].cpu), "", "")
	t.row("IBM to IEEE", c[1], atMost(c[1].wall/c[0].wall, 2))
	t.row("The chain, IBM to IEEE", c[2], times(c[2].wall/c[0].wall))
	b.show(t, "An IBM SEG-Y file of %v, %.1f GB, within 64 MiB, with two workers.", input.shape,
		float64(input.shape.Traces()*int64(traceHeader+4*input.shape[2]))/1e9)
	return nil
}
