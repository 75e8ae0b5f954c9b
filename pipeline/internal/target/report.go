package target

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/home"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/stages"
)

// A report is an output that a stage writes from the tally of its last sweep.
type report struct {
	*tally
	home home.Home
}

func newReport(homes home.Layout, t *tally) *report {
	h := homes.Of(t.node.Stage.Report.Path)
	t.name, t.dir = h.Output, h.Dir
	return &report{t, h}
}

func (r *report) place() place { return place{r.home, r.node} }

func (r *report) finish(ctx context.Context) (*checksum.Sum, error) {
	machine.Shed()
	_, err := r.conclude(func(numbers stages.Tally, facts []float64) error {
		file, err := os.Create(r.data())
		if err != nil {
			return r.fail(err)
		}
		w := bufio.NewWriter(file)
		err = r.node.Stage.Report.Write(w, numbers, facts)
		return r.fail(errors.Join(err, w.Flush(), file.Sync(), file.Close()))
	})
	if err != nil {
		return nil, err
	}
	return checksum.Of(ctx, r.data())
}

func (r *report) replaces(existing fs.FileInfo) error { return ordinaryFile(r.home.Output, existing) }
