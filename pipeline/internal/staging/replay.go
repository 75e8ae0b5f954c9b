package staging

import (
	"context"
	"errors"

	"github.com/seispipe/pipe/io/volume"
)

// replayBytes is about how much of a result is given to a sink at a time.
const replayBytes = 512 << 10

// A Replay is the encoder of a format whose sink must be told the outline
// beforehand, for a result whose outline is known only once it is computed.
type Replay struct {
	Output volume.Output
	Create func(context.Context, volume.Output) (volume.Sink, error)
	// Draft describes the sink of the widest outline that the result can have.
	Draft  volume.SinkInfo
	Folder bool
}

// tile returns the shape of the boxes that the sink is given.
func (r *Replay) tile() volume.Shape {
	const sampleBytes = 4
	whole, tile := r.Output.Geometry.Shape(), r.Draft.Layout.Grain
	if tile == (volume.Shape{}) {
		tile = volume.Shape{1, max(replayBytes/(sampleBytes*volume.Stride(whole[2])), 1), whole[2]}
	}
	return tile.Box().Intersect(whole.Box()).Shape()
}

// Info implements [volume.Encoder].
func (r *Replay) Info() volume.EncoderInfo {
	return volume.EncoderInfo{
		Bytes: r.Draft.Bytes, Warnings: r.Draft.Warnings,
		Buffer: int(volume.BufferBytes(r.tile())) + r.Draft.Layout.Buffer, Heap: r.Draft.Layout.Heap + r.Draft.Resident,
	}
}

// Encode implements [volume.Encoder].
func (r *Replay) Encode(ctx context.Context, dst volume.Store, src volume.Source, buf []byte) (err error) {
	out := r.Output
	out.Live, out.Drops, out.Full = src.Live, false, false
	sink, err := r.Create(ctx, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sink.Close()) }()
	if size := sink.Info().Bytes; !r.Folder && size > 0 { // a sink's file has its final size from the start
		if _, err := dst.WriteAt([]byte{0}, size-1); err != nil {
			return err
		}
	}
	if err := sink.Begin(dst); err != nil {
		return err
	}
	held := volume.BufferBytes(r.tile())
	for box := range out.Geometry.Shape().Box().Tiles(r.tile()) {
		block := volume.BlockIn(buf[:held], box)
		if err := src.Read(block, nil); err != nil {
			return err
		}
		if _, err := sink.Write(dst, block, buf[held:]); err != nil {
			return err
		}
	}
	return sink.Finish(dst)
}
