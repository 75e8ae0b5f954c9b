// Package jsonfile reads and writes the small JSON files that a run keeps.
package jsonfile

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/seispipe/pipe/io/s3"
	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Read decodes the file or object at path into value.
func Read(path string, value any) error {
	file, err := s3.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Write replaces the file at path with value, durably and whole or not at all.
func Write(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return store.Replace(path, data, []byte("\n"))
}
