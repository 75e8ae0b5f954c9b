package pipeline_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/seispipe/pipe/io/npy"
	"github.com/seispipe/pipe/io/volume"
)

// signedFormat is .npy with a line of text after the samples, which shows the
// options that reached it.
func signedFormat() volume.Format {
	return volume.Format{
		Name: "Signed", Extensions: []string{".signed"},
		Options: &volume.Options{
			Read: []volume.Option{
				{Name: "first_inline", Type: volume.IntegerOption, Min: 1, Max: 9999, Doc: "the number of the first inline"},
				{Name: "memory", Doc: "a name that the commands have taken"},
			},
			Write: []volume.Option{
				{Name: "signature", Type: volume.FileOption, Choices: []string{"anonymous"}, Doc: "who signs the file"},
				{Name: "compression", Choices: []string{"terse"}, Doc: "how the signature is shortened"},
			},
		},
		Open: func(ctx context.Context, path string, opts volume.ReadOptions) (volume.Source, error) {
			source, err := npy.Format().Open(ctx, path, volume.ReadOptions{})
			return signedSource{source, opts.Values()}, err
		},
		Create: func(ctx context.Context, out volume.Output) (volume.Sink, error) {
			if out.Geometry.Shape().Voxels() == 1 {
				return nil, errors.New("was asked to lay out a made-up volume")
			}
			signature := out.Options.Values().Text("signature")
			if signature != "" && signature != "anonymous" {
				text, err := os.ReadFile(signature)
				if err != nil {
					return nil, err
				}
				signature = string(text)
			}
			signature += " " + out.Options.Compression
			out.Options = volume.WriteOptions{}
			sink, err := npy.Format().Create(ctx, out)
			return signedSink{sink, signature}, err
		},
	}
}

type signedSource struct {
	volume.Source
	options volume.Values
}

func (s signedSource) Info() volume.Info {
	info := s.Source.Info()
	info.Geometry.Inline.First = max(s.options.Int("first_inline"), 1)
	info.Text = "remembers " + s.options.Text("memory")
	return info
}

type signedSink struct {
	volume.Sink
	signature string
}

func (s signedSink) Info() volume.SinkInfo {
	info := s.Sink.Info()
	info.Bytes, info.Disjoint = info.Bytes+int64(len(s.signature)), false
	return info
}

func (s signedSink) Finish(store volume.Store) error {
	_, err := store.WriteAt([]byte(s.signature), s.Sink.Info().Bytes)
	return err
}

// says runs a command, and checks its exit code and that it prints want.
func says(t *testing.T, code int, want string, args ...string) {
	t.Helper()
	cmd := command(args...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code || !strings.Contains(string(output), want) {
		t.Errorf("pipe %v exits with %d, want %d and %q:\n%s", args, got, code, want, output)
	}
}

func TestAFormatsOwnOptionsAreDescribed(t *testing.T) {
	for _, args := range [][]string{{"ops", "read"}, {"ops", "--json"}, {"schema"}, {"manual"},
		{"info", "--help"}, {"view", "--help"}, {"init", "--help"}} {
		says(t, 0, "he number of the first inline", args...)
	}
	says(t, 0, "Takes a path; or anonymous.", "ops", "write")
	says(t, 0, "Takes none, zstd or terse.", "ops", "write")
}

func TestAFormatsOwnOptionsReachIt(t *testing.T) {
	t.Chdir(t.TempDir())
	sign := func(options, report, want string) {
		t.Helper()
		says(t, 0, report, "run", workflow(t, synthetic(3, 4, 20), "write: {path: a.signed, "+options+"}"))
		if got := contents(t, "a.signed"); !strings.HasSuffix(string(got), want) {
			t.Errorf("with %s the file ends in %q, want %q", options, got[len(got)-20:], want)
		}
	}
	sign("signature: Anonymous, compression: terse", "", "anonymous terse")
	for _, text := range []string{"first draft", "the second draft"} {
		if err := os.WriteFile("name.txt", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		sign("signature: name.txt", "", text+" ")
		sign("signature: name.txt", "up to date", text+" ")
	}

	says(t, 0, "502", "info", "a.signed", "--first-inline", "500")
	says(t, 0, "remembers this", "info", "a.signed", "--read-memory", "this", "--memory", "64MiB")
	says(t, 0, "", "run", workflow(t, "read: {path: a.signed, first_inline: 700}", "write: b.sgy"))
	says(t, 0, "702", "info", "b.sgy")

	const usage, data = 2, 4
	for _, c := range []struct {
		stage string
		code  int
		want  string
	}{
		{"write: {path: c.signed, chunks: 4}", usage, "the option chunks does not apply to Signed"},
		{"write: {path: c.npy, signature: anonymous}", usage, "the option signature does not apply to a .npy file"},
		{"write: {path: c.zarr, compression: terse}", usage, `compression: must be none or zstd, not "terse"`},
		{"write: {path: c.signed, compression: zstd}", usage, `compression: must be terse, not "zstd"`},
		{"write: {path: c.signed, signatur: anonymous}", usage, `did you mean "signature"`},
		{"write: {path: c.signed, signature: anonymus}", data, "did you mean anonymous?"},
		{"write: {path: c.signed, signature: e.npy}", usage, "the output e.npy is also the input"},
		{"read: {path: a.signed, first_inline: 0}", usage, "must be from 1 to 9999"},
		{"read: {path: a.signed, salvage: true}", data, "the option salvage does not apply to Signed"},
		{"read: {path: b.sgy, first_inline: 3}", data, "the option first_inline does not apply to SEG-Y"},
	} {
		t.Run(c.stage, func(t *testing.T) {
			says(t, c.code, c.want, "validate", workflow(t, synthetic(3, 4, 20), "write: d.npy", c.stage, "write: e.npy"))
		})
	}
}
