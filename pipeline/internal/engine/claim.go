package engine

import (
	"sync"

	"github.com/seispipe/pipe/io/volume"
)

// fewestPlanes is the least that is worth handing to another worker, whose caches are cold.
const fewestPlanes = 4

// A Claim is the box that a worker is computing. Until the worker gets there, its
// far end may be taken by one that has nothing to do. It is safe for concurrent use.
type Claim struct {
	mu    sync.Mutex
	box   volume.Box
	front int // the worker has begun the planes before this one
	// lead is the planes by which a worker must start early, and reach the most
	// that it reads past its front.
	lead, reach int
}

// Box returns the box, less what has been taken.
func (c *Claim) Box() volume.Box {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.box
}

// Left returns the voxels that the worker has yet to begin.
func (c *Claim) Left() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	left := c.box
	left.Min[0] = c.front
	return left.Shape().Voxels()
}

// Split takes so much of the box that two workers should end together, if that is
// worth a second start. It cuts a multiple of grain inlines from the box's first.
func (c *Claim) Split(grain int) (volume.Box, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// About half the steps are at work on each plane of a lead.
	start := c.lead / 2
	kept := c.front - c.box.Min[0] + max((c.box.Max[0]-c.front+start)/2, c.reach, 1)
	far := c.box
	if far.Min[0] += (kept + grain - 1) / grain * grain; far.Shape()[0] < max(start, fewestPlanes) {
		return volume.Box{}, false
	}
	c.box.Max[0] = far.Min[0]
	return far, true
}

func (c *Claim) begin(box volume.Box, lead, batch int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.box, c.front, c.lead, c.reach = box, box.Min[0], lead, lead+batch
}

// advance moves the front, and returns where the box now ends.
func (c *Claim) advance(front int) (end int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.front = min(max(front, c.box.Min[0]), c.box.Max[0])
	return c.box.Max[0]
}
