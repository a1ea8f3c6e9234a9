package main

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// capacityCallers is one for each of a replica's slots.
const capacityCallers = 4

// tally is what came of one spell of load.
type tally struct {
	answered, refused, late atomic.Int64
	rate                    float64 // answers a second
	cpu                     float64 // the server's seconds for each answer
}

func (t *tally) String() string {
	return fmt.Sprintf("%d answered, %d refused and %d out of time", t.answered.Load(), t.refused.Load(), t.late.Load())
}

// count returns an error that load does not excuse, as a refusal with no retry hint is.
func (t *tally) count(err error) error {
	switch s := status.Convert(err); {
	case err == nil:
		t.answered.Add(1)
	case s.Code() == codes.ResourceExhausted && len(s.Details()) > 0:
		t.refused.Add(1)
	case s.Code() == codes.DeadlineExceeded:
		t.late.Add(1)
	default:
		return err
	}
	return nil
}

func (t *tally) measure(r *replica, load func() error) error {
	before, beforeErr := r.cpuSeconds()
	loadErr := load()
	after, afterErr := r.cpuSeconds()
	t.cpu = (after - before) / float64(t.answered.Load())
	return errors.Join(beforeErr, loadErr, afterErr)
}

func (t *tally) burst(count int, call func() error) error {
	var calls errgroup.Group
	for range count {
		calls.Go(func() error { return t.count(call()) })
	}
	return calls.Wait()
}

// closedLoop has callers that each wait for an answer before they ask again.
func (t *tally) closedLoop(length time.Duration, call func() error) error {
	var callers errgroup.Group
	began := time.Now()
	for range capacityCallers {
		callers.Go(func() (err error) {
			for err == nil && time.Since(began) < length {
				err = t.count(call())
			}
			return err
		})
	}
	if err := callers.Wait(); err != nil {
		return err
	}
	if t.answered.Load() == 0 {
		return fmt.Errorf("at capacity: %s", t)
	}
	t.rate = float64(t.answered.Load()) / time.Since(began).Seconds()
	return nil
}

// openLoop starts calls at a fixed rate. Answers that come after its length had an
// easier time, and are left out of t.rate.
func (t *tally) openLoop(length time.Duration, rate float64, call func() error) error {
	var calls errgroup.Group
	began := time.Now()
	for i := range int(rate * length.Seconds()) {
		time.Sleep(time.Until(began.Add(time.Duration(float64(i) / rate * float64(time.Second)))))
		calls.Go(func() error { return t.count(call()) })
	}
	time.Sleep(time.Until(began.Add(length)))
	t.rate = float64(t.answered.Load()) / time.Since(began).Seconds()
	return calls.Wait()
}
