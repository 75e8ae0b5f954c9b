package spectrum

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/stages/internal/columns"
)

// A wavelet is what a file holds. Its times are in ms.
type wavelet struct {
	amplitudes []float64
	// If interval is 0, the amplitudes are centred on time 0 and at the data's interval.
	first, interval float64
}

const longestWavelet = 20001 // samples

// parseWavelet reads Landmark ASCII, columns of time and amplitude, or amplitudes alone.
func parseWavelet(data []byte) (w wavelet, err error) {
	f, err := readWaveletFile(data)
	switch {
	case err != nil:
		return w, err
	case len(f.rows) == 0:
		return w, errors.New("it has no numbers; a wavelet is Landmark ASCII, columns of ms and amplitude, or amplitudes alone")
	case f.isLandmark():
		w, err = f.landmark()
	case len(f.rows[0].numbers) == 2 && len(f.rows) > 1:
		w, err = f.timed()
	default:
		w, err = f.centred()
	}
	if err == nil && !slices.ContainsFunc(w.amplitudes, func(v float64) bool { return v != 0 }) {
		err = errors.New("all its amplitudes are 0")
	}
	return w, err
}

func numbersOf(rows []waveletRow) (all []float64) {
	for _, row := range rows {
		all = append(all, row.numbers...)
	}
	return all
}

// isLandmark reports whether the rows start with a count, an index and an interval.
func (f waveletFile) isLandmark() bool {
	if len(f.rows) < 3 || len(numbersOf(f.rows[:2])) != 2 {
		return false
	}
	count, index := f.rows[0].numbers[0], f.rows[1].numbers[0]
	if count < 1 || count != math.Trunc(count) || index != math.Trunc(index) {
		return false
	}
	plausible := count >= 3 && index >= 1 && index <= count && f.rows[2].numbers[0] > 0
	return strings.Contains(f.title, "landmark") || plausible && (f.title != "" || count == float64(len(f.rows)-3))
}

func (f waveletFile) landmark() (wavelet, error) {
	count, index, interval := f.rows[0].numbers[0], f.rows[1].numbers[0], f.rows[2].numbers[0]
	w := wavelet{amplitudes: numbersOf(f.rows[3:]), first: (1 - index) * interval, interval: interval}
	switch {
	case f.gap != nil:
		return w, f.gap
	case len(f.rows[2].numbers) > 1:
		return w, f.rows[2].errorf("the sample interval must stand alone, with a decimal point and no comma")
	case count != float64(len(w.amplitudes)):
		return w, f.rows[0].errorf("it says that the Landmark wavelet has %g samples, but %d follow; is the file cut short?", count, len(w.amplitudes))
	case index < 1 || index > count:
		return w, f.rows[1].errorf("time 0 is at sample %g, but the samples count from 1 to %g", index, count)
	case interval < shortestInterval:
		return w, f.rows[2].errorf("%g is no sample interval in ms", interval)
	}
	return w, nil
}

const shortestInterval = 1e-6 // ms

func (f waveletFile) timed() (w wavelet, err error) {
	time, unit := 0, 1.0
	if named := columns.Find(f.names, "z"); named == 0 || named == 1 {
		if time = named; f.names[named].Unit == "s" || f.names[named].Unit == "sec" {
			unit = 1000
		}
	}
	for _, row := range f.rows {
		if len(row.numbers) != 2 {
			return w, row.errorf("each row needs a time and an amplitude, but this one has %d numbers", len(row.numbers))
		}
		w.amplitudes = append(w.amplitudes, row.numbers[1-time])
	}
	first, last := f.rows[0].numbers[time], f.rows[len(f.rows)-1].numbers[time]
	step := f.rows[1].numbers[time] - first
	for n, row := range f.rows[1:] {
		// Times may have been rounded, but a row that is missing or out of order must show.
		if before := f.rows[n].numbers[time]; math.Abs(step) < shortestInterval || math.Abs(row.numbers[time]-before-step) > math.Abs(step)/4 {
			return w, row.errorf("time %g follows %g, but the times must be evenly spaced; is a row missing, or is a comma a decimal point?", row.numbers[time], before)
		}
	}
	if last < first {
		slices.Reverse(w.amplitudes)
	}
	w.first, w.interval = unit*min(first, last), unit*math.Abs(last-first)/float64(len(f.rows)-1)
	return w, f.lost
}

func (f waveletFile) centred() (wavelet, error) {
	w := wavelet{amplitudes: numbersOf(f.rows)}
	for _, row := range f.rows {
		if len(row.numbers) > 1 && len(f.rows) > 1 {
			return w, row.errorf("the row has %d numbers; give one amplitude on each row, or a time in ms and an amplitude on each", len(row.numbers))
		}
	}
	if f.gap == nil && len(w.amplitudes)%2 == 0 {
		return w, f.rows[len(f.rows)-1].errorf("it ends after %d amplitudes, so none is in the middle; give an odd number, or put a column of times in ms before them", len(w.amplitudes))
	}
	return w, f.gap
}
