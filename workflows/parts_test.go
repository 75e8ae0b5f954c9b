package workflows_test

import (
	"fmt"
	"testing"

	"github.com/seispipe/pipe/stages/builtin"
	"github.com/seispipe/pipe/workflows"
)

func TestPartsShareNoData(t *testing.T) {
	t.Chdir(t.TempDir())
	w, err := workflows.Parse("flow.yaml", []byte(`
params: {stem: 2}
stages:
  - {synthetic: {seed: 1}, as: a}
  - {synthetic: {seed: 2}, as: b}
  - write: b.npy
  - {synthetic: {seed: 3}, as: c}
  - write: c${stem + 1}.npy
  - {synthetic: {seed: 4}}
  - write: d.npy
  - expr: a + c
  - write: ac.npy
  - {synthetic: {seed: 2}}
  - write: b_again.npy
`), builtin.Registry(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var outputs [][]string
	for _, part := range w.Parts() {
		outputs = append(outputs, part.Outputs())
	}
	if got, want := fmt.Sprint(outputs), "[[c3.npy ac.npy] [b.npy b_again.npy] [d.npy]]"; got != want {
		t.Errorf("the parts write %s, want %s", got, want)
	}
}
