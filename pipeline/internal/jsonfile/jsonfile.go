// Package jsonfile reads and writes the small JSON files that a run keeps.
package jsonfile

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/seispipe/pipe/pipeline/internal/store"
)

// Read decodes the file at path into value.
func Read(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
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
