package formula

import (
	"errors"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/regroup"
)

func headers() stages.Operator {
	return stages.Operator{
		Name:    "headers",
		Called:  []string{"header_math", "sushw", "suchw"},
		Family:  "Input and output",
		Summary: "Set words of the trace headers",
		Doc: "Each parameter is a header word, and its value is an expression over the trace's words and the params, " +
			"with the operators and functions of `expr`: `{cdp_x: cdp_x / 100, coordinate_scalar: -10}`. " +
			"Values are raw, with no scalar applied, and all are read before any is set. A result is rounded to the " +
			"nearest whole number, and one that its word cannot hold is an error.\n\n" +
			"It changes what later stages write to SEG-Y, Seismic Unix, Zarr and Arrow, and leaves the samples and the " +
			"grid as they are. A volume without headers starts from those of a new SEG-Y file. On gathers it also " +
			"changes the offsets, and the words by which a later `sort` or `bin` goes.\n\n" +
			"`i4_181` and `i2_71` are the 4 and the 2 bytes that start there. `inline` and `crossline` are the line " +
			"numbers, wherever the file has them. The named words, with their first bytes and Seismic Unix's names, " +
			"which serve too, are " + listWords() + ".",
		Needs: "one sample",
		Takes: stages.Volumes | stages.Gathers,
		Grid:  stages.SameGrid,
		ParamFor: func(name string) (stages.Param, error) {
			return stages.Param{Name: name, Kind: stages.Expression}, checkWord(name)
		},
		Uses: func(a *stages.Args) ([]string, error) { // no results, but this keeps the params that it reads
			_, err := assignments(a, "")
			return nil, err
		},
		Check: func(a *stages.Args) error {
			if len(a.Names()) == 0 {
				return errors.New("sets no word; write, say, {cdp: crossline}")
			}
			return segy.CheckAssignments(a.Names())
		},
		Build: func(s *stages.Stage, a *stages.Args) error {
			list, err := assignments(a, s.Geometry.Samples.Unit)
			if s.Geometry.Kind == volume.GatherKind {
				regroup.Within(s, segy.Edit(volume.HeaderEdit{Where: "headers", Assignments: list}))
			} else {
				s.Select, s.Headers = &volume.Selection{Step: [3]int{1, 1, 1}, Count: s.Geometry.Shape()}, list
			}
			return err
		},
	}
}

func assignments(a *stages.Args, unit volume.Unit) (list []volume.Assignment, _ error) {
	var errs []error
	for _, name := range a.Names() {
		f, err := parseWords(a.Text(name), scope{param: a.Param, unit: unit})
		if err != nil {
			errs = append(errs, a.Errorf(name, "%w", err))
			continue
		}
		list = append(list, volume.Assignment{Word: name, Expression: a.Text(name), Reads: f.names, Compile: f.overWords})
	}
	return list, errors.Join(errs...)
}
