package planner

// mostQueues bounds the outputs of a pass that are written directly. Each takes
// a few MiB and a few open files, and a pass with many is seldom held up by them.
const mostQueues = 8

// queues returns the memory with which a pass writes past the page cache, or 0
// if it does not. It does so only if that fits in what a choice leaves unused of
// the workers' budgets.
func (s *sizer) queues(c choice) (bytes int64) {
	if c.resident {
		return 0
	}
	count := 0
	for _, write := range s.sinks {
		if queue := s.queue(write, c); queue > 0 {
			bytes, count = bytes+queue, count+1
		}
	}
	if count == 0 || count > mostQueues || bytes > int64(s.busy(c))*s.spare(c) {
		return 0
	}
	return bytes
}

// queue returns what one output would take of that memory.
func (s *sizer) queue(write Storage, c choice) int64 {
	if write.Queue == nil {
		return 0
	}
	return write.Queue(c.chunk, writeBatchOf(write.Layout, c.batch), s.busy(c))
}
