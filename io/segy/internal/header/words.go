package header

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Named is a word of a trace header, with our name for it and Seismic Unix's.
type Named struct {
	Name, Alias string
	Field
}

// LastShared is the last byte on whose meaning SEG-Y and Seismic Unix agree.
const LastShared = 180

// Standard returns the words of SEG-Y revision 1, in order. They cover bytes 1-232.
func Standard() []Named {
	return []Named{
		{"line_sequence", "tracl", LineSequence}, {"file_sequence", "tracr", FileSequence},
		{"shot", "fldr", FieldRecord}, {"channel", "tracf", Word(13)}, {"source_point", "ep", Word(17)},
		{"cdp", "cdp", CDP}, {"cdp_trace", "cdpt", Word(25)}, {"trace_code", "trid", TraceKind},
		{"vertical_sum", "nvs", short(31)}, {"fold", "nhs", short(33)}, {"data_use", "duse", short(35)},
		{"offset", "offset", Offset},
		{"receiver_elevation", "gelev", Word(41)}, {"source_elevation", "selev", Word(45)}, {"source_depth", "sdepth", Word(49)},
		{"receiver_datum", "gdel", Word(53)}, {"source_datum", "sdel", Word(57)},
		{"source_water_depth", "swdep", Word(61)}, {"receiver_water_depth", "gwdep", Word(65)},
		{"elevation_scalar", "scalel", short(69)}, {"coordinate_scalar", "scalco", CoordinateScalar},
		{"source_x", "sx", SourceXY[0]}, {"source_y", "sy", SourceXY[1]},
		{"receiver_x", "gx", Word(81)}, {"receiver_y", "gy", Word(85)}, {"coordinate_unit", "counit", CoordinateUnit},
		{"weathering_velocity", "wevel", short(91)}, {"subweathering_velocity", "swevel", short(93)},
		{"source_uphole", "sut", short(95)}, {"receiver_uphole", "gut", short(97)},
		{"source_static", "sstat", short(99)}, {"receiver_static", "gstat", short(101)}, {"total_static", "tstat", short(103)},
		{"lag_a", "laga", short(105)}, {"lag_b", "lagb", short(107)}, {"delay", "delrt", Delay},
		{"mute_start", "muts", short(111)}, {"mute_end", "mute", short(113)},
		{"sample_count", "ns", Samples}, {"sample_interval", "dt", Interval},
		{"gain_type", "gain", short(119)}, {"gain_constant", "igc", short(121)}, {"initial_gain", "igi", short(123)},
		{"correlated", "corr", short(125)}, {"sweep_start", "sfs", short(127)}, {"sweep_end", "sfe", short(129)},
		{"sweep_length", "slen", short(131)}, {"sweep_type", "styp", short(133)},
		{"taper_start", "stas", short(135)}, {"taper_end", "stae", short(137)}, {"taper_type", "tatyp", short(139)},
		{"alias_frequency", "afilf", short(141)}, {"alias_slope", "afils", short(143)},
		{"notch_frequency", "nofilf", short(145)}, {"notch_slope", "nofils", short(147)},
		{"low_cut", "lcf", short(149)}, {"high_cut", "hcf", short(151)},
		{"low_cut_slope", "lcs", short(153)}, {"high_cut_slope", "hcs", short(155)},
		{"year", "year", short(157)}, {"day", "day", short(159)}, {"hour", "hour", short(161)},
		{"minute", "minute", short(163)}, {"second", "sec", short(165)}, {"time_basis", "timbas", short(167)},
		{"weighting", "trwf", short(169)},
		{"roll_group", "grnors", short(171)}, {"first_group", "grnofr", short(173)}, {"last_group", "grnlof", short(175)},
		{"gap", "gaps", short(177)}, {"overtravel", "otrav", short(179)},
		{"cdp_x", "cdpx", CDPXY[0]}, {"cdp_y", "cdpy", CDPXY[1]},
		{"inline", "iline", Lines[0]}, {"crossline", "xline", Lines[1]},
		{"shotpoint", "sp", Word(197)}, {"shotpoint_scalar", "scalsp", short(201)}, {"sample_unit", "trunit", short(203)},
		{"transduction", "tdcm", Word(205)}, {"transduction_exponent", "tdcp", short(209)}, {"transduction_unit", "tdunit", short(211)},
		{"device", "triden", short(213)}, {"time_scalar", "sctrh", TimeScalar}, {"source_type", "stype", short(217)},
		{"source_vertical", "sedv", short(219)}, {"source_crossline", "sedx", short(221)}, {"source_inline", "sedi", short(223)},
		{"source_measure", "smm", Word(225)}, {"source_measure_exponent", "sme", short(229)}, {"source_measure_unit", "smunit", short(231)},
	}
}

var placed = regexp.MustCompile(`^i([24])_(\d{1,4})$`)

// Lookup finds a word by its name, its alias, or its width and place as in
// i4_181, in any letter case. The last kind has no Alias.
func Lookup(name string) (Named, bool) {
	name = strings.ToLower(name)
	if found := placed.FindStringSubmatch(name); found != nil {
		at, _ := strconv.Atoi(found[2]) // it is a few digits
		f := Field{Byte: at, Width: int(found[1][0] - '0')}
		return Placed(f), at >= 1 && at+f.Width-1 <= TraceBytes
	}
	words := Standard()
	if n := slices.IndexFunc(words, func(w Named) bool { return w.Name == name || w.Alias == name }); n >= 0 {
		return words[n], true
	}
	return Named{}, false
}

// Placed names a field by its width and place.
func Placed(f Field) Named { return Named{Name: fmt.Sprintf("i%d_%d", f.Width, f.Byte), Field: f} }

// Line returns 0 for the inline number and 1 for the crossline number, which lie
// wherever a file has them, and -1 for any other word.
func (w Named) Line() int { return slices.Index([]string{"inline", "crossline"}, w.Name) }

// OnlySEGY reports whether Seismic Unix gives the word's bytes another meaning.
func (w Named) OnlySEGY() bool { return w.Alias != "" && w.Byte > LastShared && w.Line() < 0 }

// Overlaps reports whether two fields share a byte.
func (f Field) Overlaps(g Field) bool { return f.Byte < g.Byte+g.Width && g.Byte < f.Byte+f.Width }
