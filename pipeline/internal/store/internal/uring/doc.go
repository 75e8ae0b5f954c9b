// Package uring starts writes and learns of their ends through Linux's io_uring,
// so that a thread need not wait for the disk.
//
// Goroutines that each wait in a write would do the same, but waking one costs
// more processor time than the write itself.
package uring

// A Result is the end of a write.
type Result struct {
	Tag uint64
	// Written is negative if the write failed.
	Written int32
	_       uint32
}
