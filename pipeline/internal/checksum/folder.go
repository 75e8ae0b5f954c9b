package checksum

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"io/fs"
	"sort"
	"strings"

	"github.com/seispipe/pipe/io/s3"
)

// An Outline takes the names of a folder's files, in the order of [Walk], and divides
// them into the parts of a sum.
type Outline struct {
	parts            []Part
	files, doublings int
}

// Add takes the next name.
func (o *Outline) Add(name string) {
	if o.files == maxParts<<o.doublings { // join the parts in pairs
		for n := range maxParts / 2 {
			o.parts[n] = o.parts[2*n]
		}
		o.parts, o.doublings = o.parts[:maxParts/2], o.doublings+1
	}
	if o.files%(1<<o.doublings) == 0 {
		o.parts = append(o.parts, Part{First: name})
	}
	o.files++
}

// Sum returns a sum to which each of the files has yet to be added.
func (o *Outline) Sum() *Sum {
	if o.files == 0 {
		return &Sum{Method: method, Parts: []Part{{}}}
	}
	return &Sum{Method: method, Parts: o.parts}
}

func ofNoFiles(ctx context.Context, dir string) (*Sum, error) {
	var outline Outline
	err := Walk(ctx, dir, func(name string) error {
		outline.Add(name)
		return nil
	})
	return outline.Sum(), err
}

// Walk visits the files in a folder, at any depth, in the order of [compareNames].
func Walk(ctx context.Context, dir string, visit func(name string) error) error {
	return fs.WalkDir(s3.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(context.Cause(ctx), err); err != nil || entry.IsDir() {
			return err
		}
		return visit(name)
	})
}

// compareNames orders paths by their first element, then their second and so on.
func compareNames(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
}

// partOf returns the part in whose range a name lies.
func (s *Sum) partOf(name string) int {
	return max(sort.Search(len(s.Parts), func(n int) bool { return compareNames(s.Parts[n].First, name) > 0 })-1, 0)
}

func (s *Sum) addFile(p Piece) {
	part, term := &s.Parts[s.partOf(p.Name)], term(p)
	s.Bytes += p.Size
	part.Files++
	part.CRC32 += term
	part.Weighted += term * weight(p.Name)
	part.Names = xor(part.Names, []byte(p.Name))
}

// term is the hash of a file's name, size and CRC-32. Were it linear, two files
// could trade their contents unseen.
func term(p Piece) uint32 {
	return hash(fmt.Appendf(nil, "%s %d %08x", p.Name, p.Size, standard(p.Remainder, p.Size)))
}

func weight(name string) uint32 { return hash([]byte(name)) | 1 }

func hash(text []byte) uint32 {
	sum := sha256.Sum256(text)
	return binary.BigEndian.Uint32(sum[:])
}

// xor changes a, having padded it with zeros to the length of b.
func xor(a, b []byte) []byte {
	a = append(a, make([]byte, max(len(b)-len(a), 0))...)
	subtle.XORBytes(a, a, b)
	return a
}

func (r *Reader) addFiles(s *Sum) error {
	return Walk(r.ctx, r.path, func(name string) error {
		p, err := r.readFile(name)
		s.Add(p)
		return err
	})
}

// readFile takes anything but an ordinary file for an empty one: to open a named
// pipe would be to wait for ever.
func (r *Reader) readFile(name string) (Piece, error) {
	p, path := Piece{Name: name}, strings.TrimRight(r.path, "/")+"/"+name
	if info, err := s3.Stat(path); err != nil || !info.Mode().IsRegular() {
		return p, err
	}
	file, err := s3.Open(path)
	if err != nil {
		return p, err
	}
	defer file.Close()
	return r.sum(p, file)
}
