package workflows

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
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
func Destination(path string) string {
	links := 255 // that may yet be followed, which ends a loop of them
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

// A claim is a file that a stage reads or writes.
type claim struct {
	path  string
	entry *entry
}

// claims finds the files that are, hold or lie inside another.
type claims struct{ at, below map[place]claim }

func newClaims() claims { return claims{map[place]claim{}, map[place]claim{}} }

func (c claims) add(where []place, owner claim) {
	c.at[where[0]] = owner
	for _, folder := range where[1:] {
		c.below[folder] = owner
	}
}

// overlap returns the claim that a file overlaps and how, or "".
func (c claims) overlap(where []place) (other claim, how string) {
	if other, ok := c.at[where[0]]; ok {
		return other, "is also"
	}
	if other, ok := c.below[where[0]]; ok {
		return other, "holds"
	}
	for _, folder := range where[1:] {
		if other, ok := c.at[folder]; ok {
			return other, "lies inside"
		}
	}
	return claim{}, ""
}
