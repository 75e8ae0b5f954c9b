package home

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/seispipe/pipe/io/s3"
)

// A site is where an output is published. Each call of replaces is given what is in
// the output's place, and returns an error if that must be left alone.
type site interface {
	// ready returns an error that publishing would meet, and that the checks of a workflow cannot see.
	ready(ctx context.Context, replaces func(fs.FileInfo) error) error
	// vacant returns an error unless the output may take its place.
	vacant(replaces func(fs.FileInfo) error) error
	// publish puts sealed data in the output's place, and then its provenance.
	publish(ctx context.Context) error
	// recover finishes or undoes a publication that has begun.
	recover() error
}

func (h Home) site() site {
	if s3.IsURL(h.Output) {
		return bucket{h}
	}
	return disk{h}
}

// Ready returns an error that [Home.Publish] would meet, before any work is spent.
func (h Home) Ready(ctx context.Context, replaces func(existing fs.FileInfo) error) error {
	return h.site().ready(ctx, replaces)
}

// Publish puts sealed data in the output's place, and then its provenance beside it,
// unless replaces returns an error for what is there.
func (h Home) Publish(ctx context.Context, replaces func(existing fs.FileInfo) error) error {
	if err := h.site().vacant(replaces); err != nil {
		return err
	}
	if err := h.site().publish(ctx); err != nil {
		return fmt.Errorf("publishing %s: %w", h.Output, err)
	}
	return nil
}

// Recover finishes or undoes a publication that has begun, as a seal shows.
func (h Home) Recover() error { return h.site().recover() }
