package store

import "golang.org/x/sys/unix"

// A Watcher notices that another program on this host has written to a file. A
// [Mark] cannot while we write too, since our own writes move the file's time.
//
// The zero value is ready for use. Where the system has no watch to give, it
// notices nothing.
type Watcher struct {
	fd   int
	open bool
}

// Watch watches a file until end is called, which reports whether anyone, this
// process included, has closed it after opening it for writing.
func (w *Watcher) Watch(path string) (end func() (touched bool)) {
	if !w.open {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
		w.fd, w.open = fd, err == nil
	}
	id, err := unix.InotifyAddWatch(w.fd, path, unix.IN_CLOSE_WRITE|unix.IN_ONESHOT)
	return func() bool {
		if err != nil {
			return false
		}
		// A watch of one shot is gone once it has fired, so no event need be read.
		_, err := unix.InotifyRmWatch(w.fd, uint32(id))
		return err != nil
	}
}

// Close ends all watching.
func (w *Watcher) Close() {
	if w.open {
		// The kernel takes some milliseconds over it.
		go unix.Close(w.fd) //nolint:errcheck // nothing was written
	}
	w.open = false
}
