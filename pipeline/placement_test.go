package pipeline_test

import (
	"encoding/binary"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline"
)

func TestSurveysThatLieApartWarnOnEveryRun(t *testing.T) {
	t.Chdir(t.TempDir())
	const samples = 10
	for _, shape := range [][2]int{{4, 5}, {1, 5}, {1, 1}} {
		must[*pipeline.Result](t)(pipe.Run(t.Context(), workflow(t, synthetic(shape[0], shape[1], samples), "write: a.sgy"), pipeline.Options{}))
		data := contents(t, "a.sgy")
		for trace := data[3600:]; len(trace) > 0; trace = trace[240+4*samples:] {
			perMetre := uint32(-int16(binary.BigEndian.Uint16(trace[70:])))
			binary.BigEndian.PutUint32(trace[180:], binary.BigEndian.Uint32(trace[180:])+3000*perMetre)
		}
		if err := os.WriteFile("b.sgy", data, 0o666); err != nil {
			t.Fatal(err)
		}
		path := workflow(t, "read: a.sgy, as: base", "read: b.sgy, as: monitor", "expr: monitor - base", "write: difference.npy")
		for _, upToDate := range []bool{false, true} {
			var log strings.Builder
			r := must[*pipeline.Result](t)(pipe.Run(t.Context(), path, pipeline.Options{Log: slog.New(slog.NewTextHandler(&log, nil))}))
			const want = "expr: monitor and base have the same line numbers, but lie up to 3000.0 apart"
			if strings.Count(log.String(), want) != 1 || (r.ChunksRun == 0) != upToDate {
				t.Errorf("%v: a run of %d chunks should warn once, but logs:\n%s", shape, r.ChunksRun, &log)
			}
		}
	}
}
