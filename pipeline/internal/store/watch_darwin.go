package store

// A Watcher notices nothing on macOS.
type Watcher struct{}

// Watch returns a function that reports no write.
func (*Watcher) Watch(string) (end func() (touched bool)) { return func() bool { return false } }

// Close does nothing.
func (*Watcher) Close() {}
