package builtin_test

import (
	"strings"
	"testing"

	"github.com/seispipe/pipe/stages/builtin"
)

func TestOperatorsAreSuggestedByTheirCommonNames(t *testing.T) {
	const nothing = "`pipe ops` lists them"
	for word, want := range map[string]string{
		"bandpass": `"butterworth" or "ormsby"?`, "Band-Pass": `"butterworth" or "ormsby"?`, "variance": `mean "semblance"?`,
		"dip": `mean "gst3d"?`, "coherence": `"eigen_coherence" or "semblance"?`, "gauss": `mean "gaussian"?`,
		"envelop": `mean "envelope"?`, "wirte": `mean "write"?`, "emigrant": nothing, "flip2": nothing, "tomography": nothing, "demultiple": `mean "radon"?`,
	} {
		if _, err := builtin.Registry().Lookup(word); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", word, err, want)
		}
	}
}
