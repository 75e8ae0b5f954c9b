package job

import (
	"os"
	"path/filepath"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/pipeline/internal/machine"
	"github.com/seispipe/pipe/pipeline/internal/recipe"
	"github.com/seispipe/pipe/planner"
)

// CacheDir returns the folder for models, scans and history, or "" if there is none.
func CacheDir() string {
	if dir := os.Getenv("PIPE_CACHE"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "pipe")
	}
	return ""
}

// KeepScans returns opts with the cache as the place for scans of headers, which
// read the whole of a survey.
func KeepScans(opts volume.ReadOptions) volume.ReadOptions {
	if build, err := machine.Build(); err == nil && CacheDir() != "" {
		opts.IndexDir, opts.IndexReader = filepath.Join(CacheDir(), "scans"), build
	}
	return opts
}

// modelCache returns the cache of what this build measures on this processor.
func modelCache(book recipe.Book) planner.Cache {
	cache := planner.Cache{Identity: book.Build + " " + book.Kernels + " " + machine.Processor()}
	if dir := CacheDir(); dir != "" {
		cache.Dir = filepath.Join(dir, "models")
	}
	return cache
}

// Remember returns what measure found for this job on these very inputs, which
// it calls only the first time, or if the job is forced.
func Remember[T any](j *Job, name string, measure func() (T, error)) (value T, err error) {
	key, cache := name+" "+journal.Recipe(j.book.Digests(j.Graph)).ID(), j.planner.Cache
	if !j.opts.Force && cache.Get(key, &value) {
		return value, nil
	}
	if value, err = measure(); err == nil {
		cache.Put(key, value)
	}
	return value, err
}
