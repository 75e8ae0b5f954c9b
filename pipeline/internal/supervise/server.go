package supervise

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// grace is how long a server has to end by itself once its input has.
const grace = 5 * time.Second

// A Server is a program that stays to take one request after another. It reads a
// line for each, and prints the line "done". Its limit holds for all of its life, and
// its timeout for each request.
type Server struct {
	command  Command
	stop     context.CancelCauseFunc
	requests *os.File
	answers  chan struct{}   // closed when the program has ended
	peaks    chan chan int64 // asks the watch for a sample

	ended chan struct{}
	usage Usage // valid once it has ended
	err   error //
}

// Start starts a server, which must be stopped. If the program cannot be run, the
// first request says so.
func Start(ctx context.Context, c Command) (*Server, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	chatter, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), requests.Close())
	}
	s := &Server{command: c, requests: requests, answers: make(chan struct{}, 1), peaks: make(chan chan int64), ended: make(chan struct{})}
	ctx, s.stop = context.WithCancelCause(context.WithoutCancel(ctx)) // it outlives the request that starts it
	c.Timeout = 0
	go func() {
		s.usage, s.err = run(ctx, c, line{stdin, stdout, s.peaks})
		stdin.Close()
		stdout.Close()
		_ = chatter.SetReadDeadline(time.Now().Add(time.Second)) // a stray process may hold it open
		close(s.ended)
	}()
	go func() {
		listen(chatter, s.answers)
		<-s.ended
		chatter.Close()
		close(s.answers)
	}()
	return s, nil
}

// listen signals each line that says done, and drops the others, however long.
func listen(r io.Reader, answers chan<- struct{}) {
	lines := bufio.NewReader(r)
	for whole := true; ; {
		text, more, err := lines.ReadLine()
		if err != nil {
			return
		}
		text = text[bytes.LastIndexByte(text, '\r')+1:] // past a progress bar
		if whole && string(bytes.TrimSpace(text)) == "done" {
			select {
			case answers <- struct{}{}:
			default:
			}
		}
		whole = !more
	}
}

// Ask sends a request, which is one line without its end, and waits until it is done.
// The peak is that of the server's life so far. After an error the program is gone.
func (s *Server) Ask(ctx context.Context, request []byte) (Usage, error) {
	name, timeout, start := s.command.Args[0], s.command.Timeout, time.Now()
	defer context.AfterFunc(ctx, func() { s.stop(context.Cause(ctx)) })()
	expired := fmt.Errorf("was stopped at its timeout of %v", timeout)
	if timeout > 0 {
		defer time.AfterFunc(timeout, func() { s.stop(expired) }).Stop()
	}
	select {
	case <-s.answers: // to no request
	default:
	}
	_, _ = fmt.Fprintf(s.requests, "%s\n", request) // if it has ended, no answer comes
	if _, done := <-s.answers; done {
		return Usage{Peak: s.peak(), Seconds: time.Since(start).Seconds()}, nil
	}
	switch {
	case s.err == nil:
		return s.usage, fmt.Errorf("%s ended without printing the line \"done\"%s", name, s.usage.Stderr)
	case errors.Is(s.err, expired):
		return s.usage, fmt.Errorf("%s %w, and had not printed and flushed the line \"done\"%s", name, expired, s.usage.Stderr)
	}
	return s.usage, s.err
}

func (s *Server) peak() int64 {
	reply := make(chan int64)
	select {
	case s.peaks <- reply:
		return <-reply
	case <-s.ended:
		return s.usage.Peak
	}
}

// Stop ends the program's input, and soon after that whatever is left of it.
func (s *Server) Stop() Usage {
	s.requests.Close()
	select {
	case <-s.ended:
	case <-time.After(grace):
	}
	s.stop(nil)
	<-s.ended
	return s.usage
}
