package header

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

// SEG-Y has no field for the domain, so pipe states it in text headers: in the
// first cards of one that it wrote, or in one card of somebody else's. Both
// wordings are in users' files, and must stay readable.
var (
	ownText  = regexp.MustCompile(`^C 1 .* WRITTEN BY PIPE *C 2 `)
	ownAxis  = regexp.MustCompile(`C 4 \d+ SAMPLES, \S+ (MS|M|FT) APART`)
	axisCard = regexp.MustCompile(`PIPE: SAMPLES ARE (?:TIMES|DEPTHS) IN (MS|M|FT)\b`)
)

// Own reports whether pipe composed a decoded text header.
func Own(text string) bool { return ownText.MatchString(text) }

// AxisCard returns the words that state the unit of the sample axis.
func AxisCard(unit volume.Unit) string {
	if unit == volume.Milliseconds {
		return "PIPE: SAMPLES ARE TIMES IN MS"
	}
	return fmt.Sprint("PIPE: SAMPLES ARE DEPTHS IN ", strings.ToUpper(string(unit)))
}

// HasAxisCard reports whether text holds what [AxisCard] returns.
func HasAxisCard(text string) bool { return axisCard.MatchString(text) }

// AxisUnit returns the unit of the sample axis, if pipe has stated it in a
// decoded text header.
func AxisUnit(text string) volume.Unit {
	found := axisCard.FindStringSubmatch(text)
	if found == nil && Own(text) {
		found = ownAxis.FindStringSubmatch(text)
	}
	if found == nil {
		return ""
	}
	return volume.Unit(strings.ToLower(found[1]))
}
