// Package options applies the options that several formats share, and holds a
// format to those that it declares.
package options

import (
	"context"
	"errors"
	"fmt"

	"github.com/seispipe/pipe/io/volume"
)

const metresPerFoot = 0.3048

// Apply overrides info's sample axis as the options say, and checks the whole
// geometry. It adds an inference if the interval is still an assumed one.
func Apply(info *volume.Info, opts volume.ReadOptions) (err error) {
	axis := &info.Geometry.Samples
	if *axis, err = Override(*axis, opts); err != nil {
		return err
	}
	if axis.Assumed {
		info.Inferences = append(info.Inferences,
			fmt.Sprintf("the sample interval is assumed to be %g %s: set sample_interval if it is not", axis.Interval, axis.Unit))
	}
	return info.Geometry.Check()
}

// Override returns the sample axis that the user's options make of the file's.
// A new unit relabels the file's numbers, except that a length given for depth
// data is converted to the unit that the file states. Depth data that states
// none has an empty unit.
func Override(axis volume.Samples, opts volume.ReadOptions) (volume.Samples, error) {
	unit, err := chooseUnit(axis.Unit, opts)
	if err != nil {
		return axis, err
	}
	scale := 1.0
	switch measured := opts.SampleInterval != 0 || opts.FirstSample != nil; {
	case measured && unit == volume.Feet && axis.Unit == volume.Metres:
		scale = metresPerFoot
	case measured && unit == volume.Metres && axis.Unit == volume.Feet:
		scale = 1 / metresPerFoot
	default:
		axis.Unit = unit
	}
	if opts.SampleInterval != 0 {
		axis.Interval, axis.Assumed = opts.SampleInterval*scale, false
	}
	if opts.FirstSample != nil {
		axis.First = *opts.FirstSample * scale
	}
	return axis, nil
}

func chooseUnit(stated volume.Unit, opts volume.ReadOptions) (volume.Unit, error) {
	unit := opts.Unit
	switch {
	case opts.Domain != "" && opts.Domain != "time" && opts.Domain != "depth":
		return "", fmt.Errorf("domain must be time or depth, not %q", opts.Domain)
	case unit != "" && opts.Domain != "" && (opts.Domain == "time") != (unit == volume.Milliseconds):
		return "", fmt.Errorf("a %s axis cannot be in %s: change domain or unit", opts.Domain, unit)
	case unit != "":
		return unit, nil
	case opts.Domain == "time":
		return volume.Milliseconds, nil
	case stated == "", opts.Domain == "depth" && stated == volume.Milliseconds:
		return "", errors.New("the file does not say whether its depths are in metres or feet; set unit to m or ft")
	}
	return stated, nil
}

// Variable declares the option of the formats that may hold several arrays.
func Variable() volume.Option {
	return volume.Option{Name: "variable", Doc: "the array to read from a store that holds several"}
}

// Enforce makes f refuse options that break its declarations, even when a
// program calls Open or Create itself.
func Enforce(f volume.Format) volume.Format {
	strict := f
	if f.Open != nil {
		strict.Open = func(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
			if err := f.CheckRead(opts); err != nil {
				return nil, &volume.DataError{Path: path, Err: err}
			}
			return f.Open(ctx, path, opts)
		}
	}
	strict.Create, strict.NewEncoder = checked(f, f.Create), checked(f, f.NewEncoder)
	return strict
}

// checked returns create, held to the options of f.
func checked[T any](f volume.Format, create func(context.Context, volume.Output) (T, error)) func(context.Context, volume.Output) (T, error) {
	if create == nil {
		return nil
	}
	return func(ctx context.Context, out volume.Output) (none T, _ error) {
		if err := f.CheckWrite(out.Options); err != nil {
			return none, fmt.Errorf("%s: %w", out.Path, err)
		}
		return create(ctx, out)
	}
}
