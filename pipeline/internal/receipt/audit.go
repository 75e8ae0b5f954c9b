package receipt

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"syscall"

	"github.com/seispipe/pipe/pipeline/internal/checksum"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// A Book is the logs of some writers of one file or folder.
type Book struct {
	Data string // its path
	Logs []*Log
}

func (b Book) each(ctx context.Context, visit func(Receipt) error) error {
	for _, l := range b.Logs {
		if err := l.Each(ctx, visit); err != nil {
			return err
		}
	}
	return nil
}

// Place says where the bytes of a receipt went.
func (r Receipt) Place() string {
	if r.Name != "" {
		return fmt.Sprintf("its file %q", r.Name)
	}
	return fmt.Sprintf("bytes %d to %d", r.Offset, r.Offset+r.Size-1)
}

// Audit reads back the writes that are chosen, and reports each that is not there.
func (b Book) Audit(ctx context.Context, chosen func(Receipt) bool, damaged func(Receipt) error) error {
	data := checksum.NewReader(ctx, b.Data)
	defer data.Close()
	// A format may put a file twice. So what a file holds instead of one receipt's
	// bytes may be another's, which takes a second look.
	var suspects []suspect
	settle := func() error {
		defer func() { suspects = suspects[:0] }()
		return b.settle(ctx, suspects, damaged)
	}
	err := b.each(ctx, func(r Receipt) error {
		if r.Deferred || !chosen(r) {
			return nil
		}
		switch now, err := data.Read(r.Piece); {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			return damaged(r)
		case err != nil || now == r.Piece:
			return err
		case r.Name == "":
			return damaged(r)
		default:
			if suspects = append(suspects, suspect{r, now}); len(suspects) == maxSuspects {
				return settle()
			}
			return nil
		}
	})
	if err != nil || len(suspects) == 0 {
		return err
	}
	return settle()
}

const maxSuspects = 1024

// A suspect is a receipt for a file that now holds something else.
type suspect struct {
	Receipt
	now checksum.Piece
}

func (b Book) settle(ctx context.Context, suspects []suspect, damaged func(Receipt) error) error {
	unexplained := map[checksum.Piece]bool{}
	for _, s := range suspects {
		unexplained[s.now] = true
	}
	err := b.each(ctx, func(r Receipt) error {
		delete(unexplained, r.Piece)
		return nil
	})
	for _, s := range suspects {
		if err == nil && unexplained[s.now] {
			err = damaged(s.Receipt)
		}
	}
	return err
}

// OfFolder returns the checksum of a folder that has one file for each receipt, with
// its size and time, and no other. For any other it returns nil. It reads no file.
func (b Book) OfFolder(ctx context.Context) (*checksum.Sum, error) {
	seed, balance := maphash.MakeSeed(), uint64(0)
	var outline checksum.Outline
	err := store.Walk(ctx, b.Data, func(file store.Entry) {
		balance += maphash.Comparable(seed, file)
		outline.Add(file.Name)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	sum := outline.Sum()
	err = b.each(ctx, func(r Receipt) error {
		balance -= maphash.Comparable(seed, store.Entry{Name: r.Name, Size: r.Size, Modified: r.Modified})
		sum.Add(r.Piece)
		return nil
	})
	if err != nil || balance != 0 {
		return nil, err
	}
	return sum, nil
}

// AddTo adds every receipt to a sum. No two may share a byte, or a name.
func (b Book) AddTo(ctx context.Context, sum *checksum.Sum) error {
	return b.each(ctx, func(r Receipt) error {
		sum.Add(r.Piece)
		return nil
	})
}
