package batch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/seispipe/pipe/workflows"
)

// A Failure is a part that could not be done.
type Failure struct {
	number  int
	Part    string
	Outputs []string
	Err     error
}

// Why gives the cause in one line.
func (f Failure) Why() string {
	err := f.Err
	if list, ok := errors.AsType[workflows.Errors](err); ok {
		err = fmt.Errorf("%v: %w", list[0].Position, list[0].Err)
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}

// Failures lists those of a batch, in the order of its parts. As an error it is a
// table, and stands for the first.
type Failures []Failure

func (list Failures) with(f Failure) Failures {
	at, _ := slices.BinarySearchFunc(list, f, func(a, b Failure) int { return a.number - b.number })
	return slices.Insert(list, at, f)
}

func (list Failures) Error() string {
	var text strings.Builder
	if len(list) == 1 {
		text.WriteString("1 part failed; the next run does only that\n")
	} else {
		fmt.Fprintf(&text, "%d parts failed; the next run does only those\n", len(list))
	}
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, f := range list {
		fmt.Fprintf(w, "  %s\t%s\n", f.Part, f.Why())
	}
	_ = w.Flush() // a Builder does not fail
	return strings.TrimSuffix(text.String(), "\n")
}

// Unwrap returns the cause of the first.
func (list Failures) Unwrap() error { return list[0].Err }
