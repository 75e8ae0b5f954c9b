package stages_test

import (
	"flag"
	"os"
	"testing"

	"github.com/seispipe/pipe/stages/builtin"
)

var update = flag.Bool("update", false, "rewrite docs/operators.md")

const preface = `<!-- Generated from the operators' declarations by: go test ./stages -run Reference -update -->

# Operators

A bare value sets an operator's first parameter. [Workflow files](workflows.md) has the rest of the
language, and ` + "`pipe ops NAME`" + ` prints one entry of this page.

- Three values are for the inline, crossline and sample axes, and one value stands for all three.
  Bare numbers count traces or samples. Windows are odd and centred.
- "Needs" is the input that one sample of the result depends on. Beyond the faces of the volume it is
  reflected (c b a | a b c), unless the entry says otherwise.
- A trace that the input lacks or flags dead is absent. It is zero after every stage, and stays out of
  whole-volume statistics and of its neighbours' windows, so flat layers show no outline and no hole:
  - Means, medians and coherences are those of the present traces, with their weights scaled to the whole.
    The median of an even count is the mean of the middle two. On dipping layers an unsteered mean leans inwards
    at an outline, a little more than at a face.
  - A lateral difference is a weighted mean of the steps between adjacent present traces. So it is one-sided at
    an edge, and zero where there is no such step.
  - ` + "`absent: zero`" + ` reads absent traces as zeros instead. A trace of zeros that is not flagged is always present.
- A ratio whose divisor is zero is zero, except in ` + "`expr`" + `.

`

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../docs/operators.md"
	want := preface + builtin.Registry().Reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/operators.md is stale (error: %v); run: go test ./stages -run Reference -update", err)
	}
}
