// Package journal records which traces of a target are safely on disk.
//
// Each target has a folder, and each process that works on it, called a writer,
// has a journal there. A journal is replaced whole, by rename,
// and only after the data that it vouches for has been synced. Writers never
// share a file, so no lock is needed; what is done is the union of them all.
package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/seispipe/pipe/pipeline/internal/receipt"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

const (
	version = 1
	prefix  = "journal."
	// heading opens the file, and gives the checksum of all that follows:
	// a line of JSON, then any tally as little-endian int64s.
	heading = "pipe journal %d crc32 %08x\n"
)

// ErrDamaged is the cause when a journal is torn or fails its checksum.
var ErrDamaged = errors.New("its journal is damaged")

// A Journal is one writer's record of one target.
type Journal struct {
	Recipe Recipe `json:"recipe"`
	Traces int64  `json:"traces"` // in the whole target
	Done   Region `json:"done"`
	// Edges vouches for the bytes that the writer could not write in place.
	Edges store.Edges `json:"edges,omitzero"`
	// Receipts vouches for the sums of what the writer stored.
	Receipts receipt.Ref `json:"receipts,omitzero"`
	// Mark is that of a single file, as the writer last left it.
	Mark store.Mark `json:"mark,omitzero"`
}

// Writers returns the names of the writers that have a journal in dir.
func Writers(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var writers []string
	for _, entry := range entries {
		if writer, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			writers = append(writers, writer)
		}
	}
	return writers, err
}

// Share returns the share of a target that is done, and whether it has begun.
func Share(dir string) (share float64, begun bool) {
	writers, _ := Writers(dir) // what cannot be read does not count
	var done Region
	for _, writer := range writers {
		if j, err := Read(dir, writer, nil); err == nil {
			done = done.With(j.Done...)
			share, begun = float64(done.Traces())/float64(max(j.Traces, 1)), true
		}
	}
	return share, begun
}

// Read returns a writer's journal, and fills tally from it.
func Read(dir, writer string, tally []int64) (*Journal, error) {
	file, err := os.Open(filepath.Join(dir, prefix+writer))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	j, err := decode(bufio.NewReader(file), tally)
	// A fault of the disk is no reason to throw work away.
	if err != nil && !errors.As(err, new(*fs.PathError)) && !errors.Is(err, ErrDamaged) {
		err = ErrDamaged
	}
	return j, err
}

func decode(in *bufio.Reader, tally []int64) (*Journal, error) {
	first, err := in.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	var v int
	var want uint32
	if _, err := fmt.Sscanf(string(first), heading, &v, &want); err != nil {
		return nil, err
	}
	if v != version {
		return nil, fmt.Errorf("%w, or from a later pipe (version %d)", ErrDamaged, v)
	}
	sum := crc32.NewIEEE()
	body := bufio.NewReader(io.TeeReader(in, sum))
	line, err := body.ReadBytes('\n')
	if err == nil {
		_, err = io.ReadFull(body, arrow.Int64Traits.CastToBytes(tally))
	}
	if err == nil {
		_, err = io.Copy(io.Discard, body)
	}
	if err != nil {
		return nil, err
	}
	var j Journal
	if sum.Sum32() != want || json.Unmarshal(line, &j) != nil {
		return nil, ErrDamaged
	}
	return &j, nil
}

// Write replaces a writer's journal, durably. The tally, if there is one, is that
// of exactly the traces in j.Done.
func Write(dir, writer string, j *Journal, tally []int64) error {
	line, err := json.Marshal(j)
	if err != nil {
		return err
	}
	line, numbers := append(line, '\n'), arrow.Int64Traits.CastToBytes(tally)
	sum := crc32.Update(crc32.ChecksumIEEE(line), crc32.IEEETable, numbers)
	return store.Replace(filepath.Join(dir, prefix+writer), fmt.Appendf(nil, heading, version, sum), line, numbers)
}

// Remove deletes the journals that some writers have, durably: the data that they
// vouched for may be about to change.
func Remove(dir string, writers ...string) error {
	for _, writer := range writers {
		err := os.Remove(filepath.Join(dir, prefix+writer))
		if err == nil {
			err = store.SyncDir(dir)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
