package flat

import "io"

// A Writer joins consecutive pieces of a file into large writes. Unlike a
// bufio.Writer, it works in a buffer that it is lent.
type Writer struct {
	file   io.WriterAt
	offset int64 // of buf's first byte
	buf    []byte
	err    error
}

// NewWriter returns a writer that starts at an offset, and overwrites buf.
func NewWriter(file io.WriterAt, offset int64, buf []byte) Writer {
	return Writer{file: file, offset: offset, buf: buf[:0:len(buf)]}
}

// Put appends a piece. Any error is kept for Flush.
func (w *Writer) Put(piece []byte) {
	for len(piece) > 0 && w.err == nil {
		n := min(len(piece), cap(w.buf)-len(w.buf))
		if w.buf, piece = append(w.buf, piece[:n]...), piece[n:]; len(w.buf) == cap(w.buf) {
			w.err = w.Flush()
		}
	}
}

// Flush writes what is held, and returns the first error of any write.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buf) > 0 {
		_, w.err = w.file.WriteAt(w.buf, w.offset)
		w.offset, w.buf = w.offset+int64(len(w.buf)), w.buf[:0]
	}
	return w.err
}
