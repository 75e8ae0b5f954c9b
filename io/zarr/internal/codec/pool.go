package codec

import "sync"

// A Pool lends values, starting from zero ones. Unlike a [sync.Pool], it never
// holds more than were in use at once, which is what the budget allows for.
type Pool[T any] struct {
	mu   sync.Mutex
	free []*T
}

// Get returns a value for the caller alone.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	v := p.free[last]
	p.free = p.free[:last]
	return v
}

// Put takes a value back.
func (p *Pool[T]) Put(v *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, v)
}

// Shed drops the values that are not lent out.
func (p *Pool[T]) Shed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = nil
}
