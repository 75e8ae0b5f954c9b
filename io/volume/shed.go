package volume

// A Shedder is a [Source] or a [Sink] that keeps working memory between calls, such
// as its codecs. The budget allows for that, as [Layout.Heap], only during a pass
// that uses the volume.
type Shedder interface {
	// Shed lets go of that memory. Later calls take it again.
	Shed()
}

// Shed sheds the working memory of a source or a sink, if it keeps any.
func Shed(sourceOrSink any) {
	if s, ok := sourceOrSink.(Shedder); ok {
		s.Shed()
	}
}
