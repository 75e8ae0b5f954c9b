package files_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/stages/builtin"
)

type args = map[string]any

type closer struct{ volume.Sink }

func (closer) Close() error { return nil }

func build(operator string, a args) (*stages.Stage, error) {
	r := stages.Registry{Operators: builtin.Registry().Operators, Formats: []volume.Format{{
		Name:       "Mine",
		Extensions: []string{".mine"},
		Open: func(context.Context, string, volume.ReadOptions) (volume.Source, error) {
			return nil, errors.ErrUnsupported
		},
		Create: func(_ context.Context, out volume.Output) (volume.Sink, error) {
			if out.Options.Compression == "none" {
				return nil, errors.New("it is always compressed")
			}
			return closer{}, nil
		},
	}}}
	if operator == "read" {
		return r.Build(stages.Spec{Operator: operator, Args: a})
	}
	return r.Build(stages.Spec{Operator: operator, Args: a}, volume.Numbered(volume.Shape{3, 3, 9}))
}

func TestReadOptions(t *testing.T) {
	for _, c := range []struct {
		args args
		want volume.ReadOptions
	}{
		{args{}, volume.ReadOptions{}},
		{
			args{"inline_byte": 9, "crossline_byte": "21", "inline_width": 2, "crossline_width": 4, "sample_format": 5,
				"sample_count": 75, "byte_order": "little", "duplicates": "last", "salvage": true, "variable": "v"},
			volume.ReadOptions{InlineByte: 9, CrosslineByte: 21, InlineWidth: 2, CrosslineWidth: 4, SampleFormat: 5,
				SampleCount: 75, ByteOrder: "little", Duplicates: "last", Salvage: true, Variable: "v"},
		},
		{args{"sample_interval": "500us", "first_sample": "-0.1 s"}, volume.ReadOptions{Domain: "time", Unit: "ms", SampleInterval: 0.5, FirstSample: new(-100.0)}},
		{args{"sample_interval": "10ft", "first_sample": "304.8m"}, volume.ReadOptions{Domain: "depth", Unit: "ft", SampleInterval: 10, FirstSample: new(1000.0)}},
		{args{"sample_interval": 5, "unit": "m"}, volume.ReadOptions{Domain: "depth", Unit: "m", SampleInterval: 5}},
		{args{"domain": "depth", "first_sample": 0}, volume.ReadOptions{Domain: "depth", FirstSample: new(0.0)}},
	} {
		c.args["path"] = "survey.MINE/"
		s, err := build("read", c.args)
		if err != nil {
			t.Errorf("%v: %v", c.args, err)
		} else if !reflect.DeepEqual(s.Open.Options, c.want) {
			t.Errorf("%v: got %+v, want %+v", c.args, s.Open.Options, c.want)
		}
	}
}

func TestWriteOptions(t *testing.T) {
	s, err := build("write", args{"path": "o.mine", "sample_format": 3, "scale": 100, "byte_order": "big", "fill_holes": true, "compression": "zstd", "chunks": 64})
	want := volume.WriteOptions{SampleFormat: 3, Scale: 100, ByteOrder: "big", FillHoles: true, Compression: "zstd", Chunks: volume.Shape{64, 64, 64}}
	if err != nil || s.Write.Options != want || s.Write.Format.Name != "Mine" || s.Computes() {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestExecFootprint(t *testing.T) {
	for want, halo := range map[stages.Footprint]any{
		{Halo: [3]int{1, 2, 3}}: []any{1, 2, "12ms"},
		{Trace: true}:           "trace",
		{Volume: true}:          "volume",
	} {
		s, err := build("exec", args{"command": []any{"sh", "-c"}, "halo": halo, "timeout": "2min"})
		if err != nil || s.Footprint() != want || s.Program.Timeout != 2*time.Minute {
			t.Errorf("halo %v: got %+v, %v", halo, s, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		operator string
		args     args
		want     string
	}{
		{"read", args{"path": "a.mine", "sample_interval": 4}, "4 needs a unit"},
		{"read", args{"path": "a.mine", "sample_interval": "0ms"}, "must be positive"},
		{"read", args{"path": "a.mine", "sample_interval": "4Hz"}, "takes a time or a depth"},
		{"read", args{"path": "a.mine", "sample_interval": "4ms", "domain": "depth"}, "is depth, but the sample axis is given in ms"},
		{"read", args{"path": "a.mine", "sample_interval": "4ms", "first_sample": "5m"}, "is 5m, but the sample axis is in ms"},
		{"read", args{"path": "top.TXT"}, "read picks with `horizon`"},
		{"read", args{"path": "a.mine", "inline_width": 3}, "must be 2 or 4"},
		{"write", args{"path": "o.mine", "compression": "none"}, "always compressed"},
		{"exec", args{"command": "sh filter.sh"}, "write [sh, filter.sh]"},
		{"exec", args{"command": "files_test.go"}, "write ./files_test.go"},
		{"exec", args{"command": "./files_test.go"}, "permission denied"},
		{"exec", args{"command": "sh", "files": "gone.py"}, "gone.py: no such file"},
		{"exec", args{"command": "sh", "halo": -1}, "at least 0"},
	} {
		if _, err := build(c.operator, c.args); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.operator, c.args, err, c.want)
		}
	}
}
