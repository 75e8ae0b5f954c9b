package batch

import (
	"context"
	"log/slog"
	"sync"
)

const (
	// mostRepeats is how many parts may give one message before it is dropped.
	mostRepeats = 3
	// mostMessages bounds the messages that are remembered.
	mostMessages = 256
)

// repeats keeps a folder of like files from giving one warning a thousand times.
type repeats struct {
	mu    sync.Mutex
	parts map[string][]string // that have given each message
}

// logger returns the log of one part, whose messages start with its name.
func (r *repeats) logger(log *slog.Logger, part string) *slog.Logger {
	return slog.New(partHandler{log.Handler(), r, part})
}

// admit returns how a part's message is to be given, or "" if it is not.
func (r *repeats) admit(part, message string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.parts == nil {
		r.parts = map[string][]string{}
	}
	before := r.parts[message]
	for _, other := range before {
		if other == part {
			return "" // it has been opened again
		}
	}
	if len(before) == mostRepeats {
		return ""
	}
	if before != nil || len(r.parts) < mostMessages {
		r.parts[message] = append(before, part)
	}
	if len(before) == mostRepeats-1 {
		message += " (this is not repeated for later parts)"
	}
	return part + ": " + message
}

type partHandler struct {
	slog.Handler
	repeats *repeats
	part    string
}

func (h partHandler) Handle(ctx context.Context, r slog.Record) error {
	if r.Message = h.repeats.admit(h.part, r.Message); r.Message == "" {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}
