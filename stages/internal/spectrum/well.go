package spectrum

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/internal/las"
)

// A well is the logarithm of impedance, at rising two-way times in seconds from 0.
type well struct {
	times, impedance []float64
	warnings         []string
}

// The two-way time that a log may span, in seconds.
const shortestLog, longestLog = 0.2, 20

func (w well) duration() float64 { return w.times[len(w.times)-1] }

func loadWells(a *stages.Args, loader *stages.Loader[*las.File]) (wells []well, err error) {
	files, err := loader.Load(a, "well")
	for n, file := range files {
		path := a.Texts("well")[n]
		w, fault := newWell(file, a.Text("sonic"), a.Text("density"))
		if fault != nil {
			err = errors.Join(err, a.Errorf("well", "%w", &volume.DataError{Path: path, Err: fault}))
		}
		for n, warning := range w.warnings {
			w.warnings[n] = path + ": " + warning
		}
		wells = append(wells, w)
	}
	return wells, err
}

// newWell uses the curves of these names, or else those of the usual ones.
func newWell(f *las.File, sonicName, densityName string) (w well, err error) {
	sonic, err := findCurve(f, "sonic", sonicName, "DT", "SONIC")
	if err != nil {
		return w, err
	}
	density, err := findCurve(f, "density", densityName, "RHOB", "DEN")
	if err != nil {
		return w, err
	}
	slownessUnit, err := sonic.SecondsPerMetre()
	if err != nil {
		return w, err
	}
	depths, err := f.Metres()
	if err != nil {
		return w, err
	}
	first, last := -1, -1
	for row := range depths {
		if sonic.Values[row] > 0 && density.Values[row] > 0 {
			if last = row; first < 0 {
				first = row
			}
		}
	}
	if first < 0 {
		for _, curve := range []las.Curve{sonic, density} {
			if !slices.ContainsFunc(curve.Values, func(v float32) bool { return v > 0 }) {
				return w, curve.Errorf("is null on every row; use another curve or another well")
			}
		}
		return w, sonic.Errorf("has no value at any depth where %s has one", density.Name)
	}
	depths = depths[first : last+1]
	slowness, mass := w.bridged(sonic, first, depths), w.bridged(density, first, depths)
	w.times, w.impedance = make([]float64, len(depths)), mass
	for row := range depths {
		if w.impedance[row] = math.Log(mass[row] / slowness[row]); row > 0 {
			w.times[row] = w.times[row-1] + (depths[row]-depths[row-1])*(slowness[row]+slowness[row-1])*slownessUnit
		}
	}
	return w, w.checkTimes(sonic, density, depths[len(depths)-1]-depths[0])
}

func (w *well) checkTimes(sonic, density las.Curve, thickness float64) error {
	switch speed := 2 * thickness / w.duration(); {
	case w.duration() < shortestLog:
		return sonic.Errorf("and %s together span %.0f ms of two-way time, which is too short: a spectrum needs %.0f ms; use a longer log, or `slope`",
			density.Name, 1000*w.duration(), 1000*shortestLog)
	case !(w.duration() <= longestLog):
		return sonic.Errorf("adds up to %.3g s of two-way time, past the limit of %d s; check its unit and that of the depths", w.duration(), longestLog)
	case speed < 1400 || speed > 7500:
		w.warnings = append(w.warnings, fmt.Sprintf("%s gives a mean velocity of %.0f m/s; is its unit really %s?", sonic.Name, speed, sonic.Unit))
	}
	return nil
}

// bridged returns a curve at some depths, from its first row on, with straight lines across
// its nulls. The two ends have values.
func (w *well) bridged(curve las.Curve, first int, depths []float64) []float64 {
	values, before, impossible := make([]float64, len(depths)), 0, 0
	for row, v := range curve.Values[first:][:len(depths)] {
		if v <= 0 {
			impossible++
		}
		if !(v > 0) {
			continue
		}
		values[row] = float64(v)
		for gap := before + 1; gap < row; gap++ {
			values[gap] = values[before]
			if span := depths[row] - depths[before]; span > 0 {
				values[gap] += (values[row] - values[before]) * (depths[gap] - depths[before]) / span
			}
		}
		before = row
	}
	if impossible > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("%d values of %s are 0 or less, and are taken for nulls", impossible, curve.Name))
	}
	return values
}

// findCurve returns the curve that a parameter names. With no name, it is the one that is
// called as the first prefix, or else the only one that starts with any.
func findCurve(f *las.File, param, name string, prefixes ...string) (las.Curve, error) {
	logs, usual := f.Curves[1:], name == ""
	if usual {
		name = prefixes[0]
	}
	found := slices.DeleteFunc(slices.Clone(logs), func(c las.Curve) bool { return !c.IsCalled(name) })
	if usual && len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(logs), func(c las.Curve) bool {
			return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(c.Name), prefix) })
		})
	}
	switch {
	case len(found) > 1:
		return las.Curve{}, found[1].Errorf("makes the %s ambiguous: it may be any of %s; name one as `%[1]s`", param, curveNames(found))
	case len(found) == 0 && usual:
		return las.Curve{}, fmt.Errorf("it has no %s curve, whose name starts %s; name one of %s as `%[1]s`", param, strings.Join(prefixes, " or "), curveNames(logs))
	case len(found) == 0:
		return las.Curve{}, fmt.Errorf("it has no curve %q for the %s; it has %s", name, param, curveNames(logs))
	case usual && slices.ContainsFunc([]string{"DTS", "DTSM", "DTSH", "DTST"}, found[0].IsCalled):
		return las.Curve{}, found[0].Errorf("is the only sonic, and by its name is not the compressional one; if it is, name it as `sonic`")
	}
	return found[0], nil
}

func curveNames(curves []las.Curve) string {
	const most = 40
	var names []string
	for _, curve := range curves[:min(len(curves), most)] {
		names = append(names, fmt.Sprintf("%.40s", curve.Name))
	}
	if len(curves) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
