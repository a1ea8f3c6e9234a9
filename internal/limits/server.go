package limits

import "time"

// The defaults that the server package and the flags of `tenon serve` share.
const (
	// QueuedSolves bounds each queue for solve slots.
	QueuedSolves = 1024
	// ServerMemory is the budget for requests where the runtime has no memory limit.
	ServerMemory int64 = 4 << 30
	// LeastServerMemory is the smallest budget that can take in the largest request.
	LeastServerMemory int64 = 8 * RequestBytes
	// DrainTime bounds the wait for calls in progress at shutdown. It is longer than SolveTime.
	DrainTime = 15 * time.Second
	// PollInterval bounds how long a change to a catalog goes unseen.
	PollInterval = time.Minute
)
