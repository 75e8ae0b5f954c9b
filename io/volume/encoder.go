package volume

import "context"

// An Encoder writes a result that is already complete. It serves a format that is
// no [Sink], because where a trace goes depends on the others: text, or a file with
// a summary of its samples. The result is kept raw until then, so an encoder need
// know nothing of chunks, clusters or resuming.
type Encoder interface {
	Info() EncoderInfo
	// Encode writes all of the output, on one machine. A single file starts empty,
	// grows as it is written, and is an io.ReaderAt too.
	//
	// It may read any boxes of src, any number of times and with no buffer. Their
	// outline is exact, as that of the [Output] may not be. Encode may overwrite buf,
	// which has Info().Buffer bytes, and should hold little else.
	Encode(ctx context.Context, dst Store, src Source, buf []byte) error
}

// EncoderInfo describes what an [Encoder] will write.
type EncoderInfo struct {
	Bytes    int64 // about the most that the output can take
	Buffer   int   // the working space that Encode is lent
	Heap     int64 // what Encode holds besides, such as the state of a codec
	Warnings []string
}
