// Package recipe says what the bits of each result depend on: the build, the
// kernels, the stages that lead to it and the state of the files that they read.
package recipe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/workflows"
)

// A Book holds what the recipes of a graph depend on besides its stages. The
// processes of a cluster all use the book of the one that prepared their work.
type Book struct {
	Build   string `json:"build"`
	Kernels string `json:"kernels"`
	// Stamps holds the state of each file that is read, as it was opened.
	Stamps map[string]string `json:"stamps"`

	// steady holds the files that must not change during the run.
	steady map[string]bool
}

// Adopt takes over the book of another process, if this one would give the same bits.
func (b *Book) Adopt(other Book) error {
	// The vector families give the same bits, so a cluster may mix them.
	const plain = "go"
	switch {
	case other.Build != b.Build:
		return errors.New("pipe has been rebuilt since the submission; submit again")
	case (other.Kernels == plain) != (b.Kernels == plain):
		return fmt.Errorf("this node has the %s kernels and the submission has %s, whose bits differ; submit again with PIPE_KERNELS=go",
			b.Kernels, other.Kernels)
	}
	*b = other
	return nil
}

// StampInputs notes the state of each file that a graph reads, unless the book has it.
func (b *Book) StampInputs(g *workflows.Graph) error {
	stamps := map[string]string{}
	b.steady = map[string]bool{}
	for _, n := range g.Nodes {
		for _, path := range n.Files {
			b.steady[path] = b.steady[path] || !slices.Contains(n.Unsure, path)
			var err error
			if stamps[path] = b.Stamps[path]; stamps[path] == "" {
				stamps[path], err = inputStamp(path)
			}
			if err != nil {
				return &volume.DataError{Path: n.Position.String(), Err: err}
			}
		}
	}
	b.Stamps = stamps
	return nil
}

// inputStamp allows for an operator that can do without its file.
func inputStamp(path string) (string, error) {
	stamp, err := Stamp(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "missing", nil
	}
	return stamp, err
}

// CheckFiles returns an error if an input has changed since it was stamped. It
// passes over folders, which take long to look through, and over objects, every read
// of which checks its ETag.
func (b *Book) CheckFiles() error {
	return b.check(func(path string) bool {
		info, err := os.Stat(path)
		return s3.IsURL(path) || err == nil && info.IsDir()
	})
}

// CheckOpened is [Book.CheckFiles] with the objects too, for a process that opened
// them later than they were stamped.
func (b *Book) CheckOpened() error {
	return b.check(func(path string) bool {
		info, err := s3.Stat(path)
		return err == nil && info.IsDir()
	})
}

// CheckAll is [Book.CheckFiles] with objects and folders too.
func (b *Book) CheckAll() error { return b.check(func(string) bool { return false }) }

func (b *Book) check(skip func(string) bool) error {
	for path, was := range b.Stamps {
		if !b.steady[path] || skip(path) {
			continue
		}
		now, err := inputStamp(path)
		if err != nil && s3.IsURL(path) {
			return err // which says nothing of the object
		} else if err != nil {
			now = err.Error()
		}
		if now != was {
			return volume.BadData(path, "it changed after the run began (was %s; now %s); run again once it is settled", was, now)
		}
	}
	return nil
}
