//go:build !linux

package uring

import "errors"

// A Ring cannot be made on this system.
type Ring struct{}

// New fails.
func New(int) (*Ring, error) { return nil, errors.ErrUnsupported }

// Queue does nothing.
func (*Ring) Queue(int, []byte, int64, uint64) {}

// Start fails.
func (*Ring) Start() error { return errors.ErrUnsupported }

// Wait fails.
func (*Ring) Wait() (Result, error) { return Result{}, errors.ErrUnsupported }

// Close does nothing.
func (*Ring) Close() error { return nil }
