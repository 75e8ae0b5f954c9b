package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

func read(builtin []volume.Format) stages.Operator {
	return stages.Operator{
		Name:    "read",
		Called:  []string{"load", "import", "input"},
		Family:  family,
		Summary: "Read a volume from a file",
		Doc: "The format follows the extension, in any letter case, unless `format` names it. The other parameters override what the file " +
			"says of itself; `pipe info` shows what would be inferred without them. A bare array has lines " +
			"numbered from 1 and an assumed interval of 4 ms, unless it is read `like` an earlier result of its " +
			"shape. It then takes that result's lines, sample axis, coordinates, outline and headers; with " +
			"`sample_interval` it may have other samples.",
		Source: true,
		Params: []stages.Param{
			{Name: "path", Kind: stages.Path, Access: stages.Reads, Required: true, OrURL: true, Doc: "the file or store to read, or its s3:// URL"},
			{Name: "format", Kind: stages.Text, Doc: "the format, by its usual extension, such as segy, su or npy"},
			{Name: "like", Kind: stages.Result, Doc: "the result whose geometry and headers a bare array borrows"},
			{Name: "domain", Kind: stages.Text, Choices: []string{"time", "depth"}, Doc: "what the sample axis measures"},
			{Name: "unit", Kind: stages.Text, Choices: []string{"ms", "m", "ft"}, Doc: "the unit of the sample axis"},
			{Name: "sample_interval", Kind: stages.Text, Doc: "the step between samples, with its unit, such as 4ms or 5m"},
			{Name: "first_sample", Kind: stages.Text, Doc: "the time or depth of the first sample, such as 100ms"},
			{Name: "nonfinite", Kind: stages.Text, Default: "error", Choices: []string{"error", "zero"}, Doc: "what to do with NaN and Inf samples"},
		},
		Options: readOptions,
		Check: func(a *stages.Args) error {
			format, _ := readFormat(a) // openFor reports a fault
			_, err := openFor(a)
			return errors.Join(err, checkValues(a, readOptions, format, builtin))
		},
		Load: findOptionFiles(readOptions, readFormat),
		Build: func(s *stages.Stage, a *stages.Args) (err error) {
			if s.Open, err = openFor(a); err != nil || !a.Has("like") {
				return err
			}
			return borrow(s, a)
		},
	}
}

// readFormat returns the format that read is told to use, or else that of its path.
func readFormat(a *stages.Args) (volume.Format, error) {
	if !a.Has("format") {
		format, err := pathFormat(a)
		if err != nil && slices.Contains([]string{".txt", ".dat", ".asc"}, strings.ToLower(filepath.Ext(a.Text("path")))) {
			err = a.Errorf("path", "%q has no extension of a volume; read picks with `horizon`, or else give its `format`", a.Text("path"))
		}
		return format, err
	}
	name := strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(a.Text("format")), "."), "-", "") // SEG-Y is segy
	var known []string
	for _, format := range slices.Backward(a.Formats()) {
		if slices.Contains(format.Extensions, "."+name) || strings.EqualFold(format.Name, a.Text("format")) {
			return format, nil
		}
		for _, extension := range format.Extensions {
			known = append(known, strings.TrimPrefix(extension, "."))
		}
	}
	if _, numeric := stages.ParseQuantity(name); numeric || name == "ibm" || name == "ieee" {
		return volume.Format{}, a.Errorf("format", "is the kind of file, such as segy; the code of its samples is sample_format")
	}
	return volume.Format{}, a.Errorf("format", "%w", stages.Unknown("format", a.Text("format"), known))
}

// openFor turns the parameters of read into what it opens. It touches no file.
func openFor(a *stages.Args) (*stages.Open, error) {
	path := a.Text("path")
	opts := volume.ReadOptions{}.With(a.Options())
	errs := []error{setAxis(&opts, a)}
	format, err := readFormat(a)
	if err != nil {
		errs = append(errs, err)
	} else if format.Open == nil {
		errs = append(errs, a.Errorf("path", "%s can be written but not read%s", format.Name, readsMap(format)))
	}
	return &stages.Open{
		Path:          path,
		Options:       opts,
		ZeroNonFinite: a.Text("nonfinite") == "zero",
		Source: func(ctx context.Context, opts volume.ReadOptions) (volume.Source, error) {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !s3.IsURL(path) {
				return nil, missing(path)
			}
			if err := format.CheckRead(opts); err != nil {
				return nil, &volume.DataError{Path: path, Err: err}
			}
			return format.Open(ctx, path, opts)
		},
	}, errors.Join(errs...)
}

// readsMap points to the stage for a format that holds only maps.
func readsMap(format volume.Format) string {
	if format.Writes(volume.VolumeKind) || !format.Writes(volume.MapKind) {
		return ""
	}
	return " as a volume; `horizon` reads maps from columns, IRAP and ZMAP+"
}

// setAxis settles the domain and unit of the sample axis, which four
// parameters can each imply.
func setAxis(opts *volume.ReadOptions, a *stages.Args) error {
	opts.Domain, opts.Unit = a.Text("domain"), volume.Unit(a.Text("unit"))
	for _, name := range []string{"sample_interval", "first_sample"} {
		q, _ := stages.ParseQuantity(a.Text(name))
		opts.Unit = cmp.Or(opts.Unit, axisUnit(q))
	}
	if opts.Unit != "" {
		implied := "depth"
		if opts.Unit == volume.Milliseconds {
			implied = "time"
		}
		if opts.Domain = cmp.Or(opts.Domain, implied); opts.Domain != implied {
			return a.Errorf("domain", "is %s, but the sample axis is given in %s", opts.Domain, opts.Unit)
		}
	}
	interval, intervalErr := length(a, "sample_interval", opts.Unit)
	if intervalErr == nil && a.Has("sample_interval") && interval <= 0 {
		intervalErr = a.Errorf("sample_interval", "must be positive, not %s", a.Text("sample_interval"))
	}
	first, firstErr := length(a, "first_sample", opts.Unit)
	opts.SampleInterval = interval
	if a.Has("first_sample") {
		opts.FirstSample = &first
	}
	return errors.Join(intervalErr, firstErr)
}

// axisUnit returns the unit of an axis that q lies along, if it has one.
func axisUnit(q stages.Quantity) volume.Unit {
	if q.Unit == "" || q.Unit == string(volume.Feet) {
		return volume.Unit(q.Unit)
	}
	for _, unit := range []volume.Unit{volume.Milliseconds, volume.Metres} {
		if _, ok := q.In(string(unit)); ok {
			return unit
		}
	}
	return ""
}

// length reads a parameter in the unit of the sample axis.
func length(a *stages.Args, name string, unit volume.Unit) (float64, error) {
	if !a.Has(name) {
		return 0, nil
	}
	q, ok := stages.ParseQuantity(a.Text(name))
	if !ok || math.IsInf(q.Value, 0) || q.Unit != "" && axisUnit(q) == "" {
		return 0, a.Errorf(name, "takes a time or a depth such as 4ms or 2.5m, with a decimal point, not %q", a.Text(name))
	}
	if unit == "" && q.Value != 0 {
		return 0, a.Errorf(name, "%v needs a unit: ns, us, ms, s, m or ft", q)
	}
	v, ok := q.In(string(unit))
	if !ok {
		return 0, a.Errorf(name, "is %v, but the sample axis is in %s", q, unit)
	}
	return v, nil
}

// missing reports a file that does not exist, and suggests a neighbour.
func missing(path string) error {
	folder, name := filepath.Split(filepath.Clean(path))
	var names []string
	if dir, err := os.Open(cmp.Or(folder, ".")); err == nil {
		names, _ = dir.Readdirnames(4096) // a suggestion is not worth a long scan
		_ = dir.Close()
	}
	names = slices.DeleteFunc(names, func(n string) bool { return !strings.EqualFold(filepath.Ext(n), filepath.Ext(name)) || n == name })
	slices.Sort(names)
	if nearest := stages.Nearest(name, names); nearest != "" {
		return volume.BadData(path, "%w; did you mean %q?", syscall.ENOENT, folder+nearest)
	}
	if filepath.IsAbs(path) {
		return volume.BadData(path, "%w", syscall.ENOENT)
	}
	return volume.BadData(path, "%w; a relative path starts from the current directory", syscall.ENOENT)
}
