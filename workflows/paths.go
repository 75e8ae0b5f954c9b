package workflows

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/seispipe/pipe/io/s3"
)

// A place identifies a file however its path is spelt or linked: it is the
// nearest file or folder on the path that exists, and the rest of the way.
type place struct {
	device, inode uint64
	rest          string
}

// places returns the place of a path, then that of each folder above it.
func places(path string) []place {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = here + "/" + path // Join would cancel a link against a ".."
	}
	return resolvedPlaces(Destination(path))
}

func resolvedPlaces(path string) []place {
	var above []place
	if parent := filepath.Dir(path); parent != path {
		above = resolvedPlaces(parent)
	}
	var own place
	if stat := new(syscall.Stat_t); syscall.Stat(path, stat) == nil {
		own = place{device: uint64(stat.Dev), inode: stat.Ino} //nolint:unconvert // Dev is narrower on macOS
	} else if len(above) > 0 {
		own = above[0]
		own.rest += "/" + filepath.Base(path)
	}
	return append([]place{own}, above...)
}

// Destination returns where an output given as path is written. It follows links
// as the operating system would, even those to what does not exist yet. Outputs
// are checked there, so whoever writes one must replace that file, not the link.
// A URL is its own destination.
func Destination(path string) string {
	if s3.IsURL(path) {
		return strings.TrimRight(path, "/")
	}
	links := 255 // the most to follow, so that a loop of links ends
	var follow func(path string) string
	follow = func(path string) string {
		folder, name := filepath.Split(strings.TrimRight(path, "/"))
		if name == "" {
			return filepath.Clean(path)
		}
		folder = follow(folder)
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil || links == 0 {
			return path
		}
		if links--; !filepath.IsAbs(target) {
			target = folder + "/" + target
		}
		return follow(target)
	}
	return follow(path)
}

// A stageFile is a file that a stage reads or writes.
type stageFile struct {
	path  string
	entry *entry
}

// A fileSet finds which of its files is, holds or lies inside another file.
type fileSet struct {
	at    map[place]stageFile // by the file's own place
	below map[place]stageFile // by the place of each folder above it
}

func newFileSet() fileSet { return fileSet{map[place]stageFile{}, map[place]stageFile{}} }

// add adds a file, given its [places].
func (s fileSet) add(where []place, file stageFile) {
	s.at[where[0]] = file
	for _, folder := range where[1:] {
		s.below[folder] = file
	}
}

// within returns a file of the set that is at a place, or inside it.
func (s fileSet) within(where []place) (file stageFile, found bool) {
	file, how := s.overlap(where[:1])
	return file, how != ""
}

const holds = "holds"

// overlap returns the file of the set that another overlaps, and the words for
// how it does. Those are empty if there is none.
func (s fileSet) overlap(where []place) (other stageFile, how string) {
	if other, ok := s.at[where[0]]; ok {
		return other, "is also"
	}
	if other, ok := s.below[where[0]]; ok {
		return other, holds
	}
	for _, folder := range where[1:] {
		if other, ok := s.at[folder]; ok {
			return other, "lies inside"
		}
	}
	return stageFile{}, ""
}
