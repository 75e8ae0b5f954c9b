package machine

// initialRSS is the resident size of this process once the libraries before this
// package had set themselves up. Their code is shed there and then, so that the rest
// of start-up does not add to it.
var initialRSS = func() int64 {
	defer ShedCode()
	return RSS()
}()

// StartupRSS returns the most that a process which has just started has had resident.
func StartupRSS() int64 { return max(initialRSS, RSS()) }
