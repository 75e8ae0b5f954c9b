package rewrite

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/segy/internal/header"
	"github.com/seispipe/pipe/io/volume"
)

// The values of text_header that are not the path of a template.
const (
	KeepText = "keep"
	AutoText = "auto"
)

const historyHeading = "PROCESSING, BY PIPE:"

// setText puts the text header into block, which holds the inherited one, if any.
func (r *Rewriter) setText(block []byte, c Contents) error {
	var old, encoding string
	if r.head != nil {
		old, encoding = header.Text(block)
	}
	ascii, unit := encoding == "ASCII" && strings.TrimSpace(old) != "", r.geometry.Samples.Unit
	var cards []string
	switch keep := r.text == KeepText; {
	case keep && r.head == nil:
		cards = r.number(r.grid(c))
	case keep && (!header.Own(old) || header.AxisUnit(old) == unit):
		r.keepText(block, old, ascii)
		return nil
	case keep || r.text == AutoText: // our own text is never kept to state the wrong domain
		cards = r.number(r.auto(c, old))
	default:
		var err error
		if cards, err = r.fillTemplate(c); err != nil {
			return err
		}
		if unit != volume.Milliseconds && header.AxisUnit(strings.Join(cards, " ")) != unit {
			copy(block, header.EncodeCards(cards, ascii))
			text, encoding := header.Text(block)
			r.stateAxis(block, text, encoding == "ASCII")
			return nil
		}
	}
	copy(block, header.EncodeCards(cards, ascii))
	return nil
}

// keepText leaves the text as it is, unless the output would then be misread where
// its input was not.
func (r *Rewriter) keepText(block []byte, text string, ascii bool) {
	unit, stated := r.geometry.Samples.Unit, header.AxisUnit(text)
	depth := unit != volume.Milliseconds
	switch {
	case stated == unit, stated == "" && !depth:
	case stated != "" || r.fromUnit == volume.Milliseconds || r.lengths != unit:
		r.stateAxis(block, text, ascii)
	default:
		r.warn("nothing in the kept text header marks the samples as depths, so reading the output takes domain: depth; " +
			"text_header: auto would mark them")
	}
}

// stateAxis gives the unit of the sample axis in the card that did so before, or
// else in the last blank one.
func (r *Rewriter) stateAxis(block []byte, text string, ascii bool) {
	cards, unit := header.Cards(text), r.geometry.Samples.Unit
	at := slices.IndexFunc(cards, header.HasAxisCard)
	for n := len(cards) - 3; n >= 0 && at < 0; n-- { // the last two are the standard's
		if header.CardText(cards[n]) == "" {
			at = n
		}
	}
	if at < 0 {
		r.warn("the text header has no blank line in which to mark the samples as depths, so reading the output takes "+
			"domain: depth and unit: %s; text_header: auto would mark them", unit)
		return
	}
	copy(block[at*header.Columns:], header.EncodeCards([]string{header.Card(at, header.AxisCard(unit))}, ascii))
}

// number makes whole cards of lines, and ends them as the standard asks.
func (r *Rewriter) number(lines []string) []string {
	cards := make([]string, header.CardCount)
	copy(cards, lines)
	if len(lines) <= freeCards {
		cards[freeCards], cards[freeCards+1] = [...]string{"", "SEG Y REV1", "SEG-Y_REV2.0"}[r.revision], "END TEXTUAL HEADER"
	}
	for n, line := range cards {
		cards[n] = header.Card(n, line)
	}
	return cards
}

// freeCards is how many cards the standard leaves to us.
const freeCards = header.CardCount - 2

// grid returns the first lines of a text header of ours. [header.AxisUnit] reads them.
func (r *Rewriter) grid(c Contents) []string {
	axis := r.geometry.Samples
	lines := []string{
		"POST-STACK " + r.domain() + " VOLUME WRITTEN BY PIPE",
		"INLINES " + r.lineRange(0),
		"CROSSLINES " + r.lineRange(1),
		fmt.Sprintf("%d SAMPLES, %.9g %s APART, FROM %.9g %[3]s", axis.Count, axis.Interval, upper(axis.Unit), axis.First),
	}
	if r.gathers() {
		lines[0] = "PRESTACK " + r.domain() + " GATHERS WRITTEN BY PIPE"
	}
	switch at := r.Lines(); {
	case at[0].Byte != 0 && at[1].Byte != 0:
		lines = append(lines, fmt.Sprintf("INLINE AT BYTES %v, CROSSLINE AT %v", at[0], at[1]))
	case at[1].Byte != 0:
		lines = append(lines, fmt.Sprintf("CROSSLINE AT BYTES %v", at[1]))
	case at[0].Byte != 0:
		lines = append(lines, fmt.Sprintf("INLINE AT BYTES %v", at[0]))
	}
	xy, ok := r.coordinates(c)
	if r.text == KeepText && r.head == nil && !r.holdsAny(header.CDPXY) {
		xy, ok = header.CDPXY, true // a new file names these words even if they are zero
	}
	if ok {
		lines = append(lines, fmt.Sprintf("X AT BYTES %v, Y AT %v, THEIR SCALAR AT %v", xy[0], xy[1], header.CoordinateScalar))
	}
	return lines
}

func (r *Rewriter) domain() string {
	if r.geometry.Samples.Unit == volume.Milliseconds {
		return "TIME"
	}
	return "DEPTH"
}

func (r *Rewriter) lineRange(axis int) string {
	l := [2]volume.Lines{r.geometry.Inline, r.geometry.Crossline}[axis]
	if r.changes.Renumbered[axis] {
		return fmt.Sprintf("RENUMBERED; THEY WERE %d TO %d, STEP %d", l.First, l.Last(), l.Step)
	}
	return fmt.Sprintf("%d TO %d, STEP %d", l.First, l.Last(), l.Step)
}

func upper[T ~string](text T) string { return strings.ToUpper(string(text)) }

// auto returns what is true of the output, and then what fits of the old text.
func (r *Rewriter) auto(c Contents, old string) []string {
	lines := append(r.grid(c), fmt.Sprintf("%d TRACES, SAMPLE FORMAT %s", c.Traces, r.format()))
	if r.scale != 0 && r.scale != 1 {
		lines = append(lines, fmt.Sprintf("SAMPLES WERE MULTIPLIED BY %.9g", r.scale))
	}
	if _, ok := r.coordinates(c); ok && r.lengths != "" {
		lines = append(lines, "COORDINATES IN "+upper(r.lengths))
	}
	lines = append(lines, r.corners()...)
	if len(r.history) > 0 {
		lines = append(lines, historyHeading)
		lines = append(lines, abridge(wrapAll(r.history), freeCards-len(lines))...)
	}
	if earlier := wrapAll(oldLines(old)); len(earlier) > 0 && len(lines)+2 <= freeCards {
		lines = append(append(lines, "TEXT HEADER OF THE INPUT, WHICH MAY NO LONGER HOLD:"), earlier...)
	}
	return lines[:min(len(lines), freeCards)]
}

func (r *Rewriter) format() string {
	return upper(fmt.Sprintf("%d (%v), %s", r.code, header.SampleType(r.code, false), header.OrderName(r.little)))
}

// corners describes the map, unless the user has changed what the headers say of it.
func (r *Rewriter) corners() (lines []string) {
	g := r.geometry
	if g.Map == (volume.Map{}) || r.Renumbers() ||
		r.changes.touch(header.CoordinateScalar, header.CDPXY[0], header.CDPXY[1], header.SourceXY[0], header.SourceXY[1]) {
		return nil
	}
	lines = append(lines, fmt.Sprintf("BIN SIZE %.2f BETWEEN INLINES, %.2f BETWEEN CROSSLINES",
		math.Hypot(g.Map.Inline[0], g.Map.Inline[1]), math.Hypot(g.Map.Crossline[0], g.Map.Crossline[1])))
	for _, i := range slices.Compact([]int{0, g.Inline.Count - 1}) {
		for _, j := range slices.Compact([]int{0, g.Crossline.Count - 1}) {
			x, y := g.Map.At(i, j)
			lines = append(lines, fmt.Sprintf("CORNER INLINE %d, CROSSLINE %d: X %.1f, Y %.1f", g.Inline.At(i), g.Crossline.At(j), x, y))
		}
	}
	return lines
}

// oldLines returns what is worth keeping of an inherited text. Of our own, that is
// the history and what follows it.
func oldLines(text string) (lines []string) {
	for _, card := range header.Cards(text) {
		line := header.CardText(card)
		switch strings.NewReplacer(" ", "", "-", "", "_", "", ".0", "").Replace(upper(line)) {
		case "", "SEGYREV1", "SEGYREV2", "SEGYREV2.1", "ENDTEXTUALHEADER", "ENDEBCDIC":
		default:
			if !header.HasAxisCard(line) {
				lines = append(lines, line)
			}
		}
	}
	if !header.Own(text) {
		return lines
	}
	if n := slices.Index(lines, historyHeading); n >= 0 {
		return lines[n:]
	}
	return nil
}

// abridge leaves out the middle of lines that do not fit.
func abridge(lines []string, room int) []string {
	if len(lines) <= room {
		return lines
	}
	first, last := room/2, room-room/2-1
	return slices.Concat(lines[:first], []string{fmt.Sprintf("(%d MORE LINES)", len(lines)-first-last)}, lines[len(lines)-last:])
}

// wrapAll breaks lines, at blanks where it can, so that they fit after a card's number.
func wrapAll(long []string) (lines []string) {
	const indent = "   "
	for _, line := range long {
		rest := []rune(line)
		for len(rest) > header.CardWidth {
			cut := header.CardWidth
			for cut > header.CardWidth/2 && rest[cut] != ' ' {
				cut--
			}
			if rest[cut] != ' ' {
				cut = header.CardWidth
			}
			lines, rest = append(lines, string(rest[:cut])), []rune(indent+strings.TrimLeft(string(rest[cut:]), " "))
		}
		lines = append(lines, string(rest))
	}
	return lines
}
