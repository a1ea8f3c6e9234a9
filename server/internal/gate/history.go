package gate

import (
	"math"
	"time"
)

// likeness groups jobs of one kind whose sizes are within about a fifth of each other.
type likeness struct {
	kind string
	size int
}

// history is how long like jobs have run of late, among those that came to each class.
type history struct {
	mean  [Classes]time.Duration
	least [Classes]time.Duration // falls at once, but rises slowly, from zero too: one stall must not mark all its like
}

func (g *Gate) historyOf(job Job) *history {
	key := likeness{job.Kind, int(4 * math.Log2(float64(job.Bytes+1)))}
	if g.histories[key] == nil {
		g.histories[key] = &history{}
	}
	return g.histories[key]
}

// bound returns the class that a job is bound for once it has come to class. If a
// flood of hard jobs each had to prove itself hard, no time would be left to finish any.
func (h *history) bound(class Class) Class { return max(class, classOf(h.least[class])) }

// remaining returns how much longer a job of that class is expected to run:
// with no history, as long again.
func (h *history) remaining(class Class, ran time.Duration) time.Duration {
	if h.mean[class] == 0 {
		return ran
	}
	return max(h.mean[class]-ran, 0)
}

// record takes a job's running time, which is only a lower bound unless it finished.
func (h *history) record(ran time.Duration, finished bool) {
	for class := range classOf(ran) + 1 {
		if finished {
			h.least[class] = min(ran, h.least[class]+(ran-h.least[class])/4)
		}
		if finished || ran > h.mean[class] {
			h.mean[class] = towards(h.mean[class], ran)
		}
	}
}

// towards returns a moving average after one more sample. Zero stands for no sample yet.
func towards(average, sample time.Duration) time.Duration {
	if average == 0 {
		return sample
	}
	return average + (sample-average)/8
}
