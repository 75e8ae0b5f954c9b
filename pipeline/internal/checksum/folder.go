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

// OfNoFiles returns a sum with parts that suit the names in a folder, to which
// each of its files has yet to be added.
func OfNoFiles(ctx context.Context, dir string) (*Sum, error) {
	s, files, step := &Sum{Method: method}, 0, 1
	err := Walk(ctx, dir, func(name string) error {
		if files == step*maxParts { // join the parts in pairs
			for n := range maxParts / 2 {
				s.Parts[n] = s.Parts[2*n]
			}
			s.Parts, step = s.Parts[:maxParts/2], 2*step
		}
		if files%step == 0 {
			s.Parts = append(s.Parts, Part{First: name})
		}
		files++
		return nil
	})
	if files == 0 {
		s.Parts = []Part{{}}
	}
	return s, err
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
