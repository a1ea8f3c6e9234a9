package batch

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/status"
)

// How far a pipeline gets ahead of what it has sent, for each worker: far enough
// that one slow item does not idle the other workers. The bytes bound the items
// and, apart from them, the answers.
const (
	aheadItems = 32
	aheadBytes = 8 << 20
)

// Pipeline joins one reader, some workers and one writer.
type Pipeline[Item, Answer any] struct {
	Workers  int   // 0: one for each core
	MaxAhead int64 // if set, the most bytes to be ahead by, however many the workers
	Recv     func() (_ Item, size int, _ error)
	Answer   func(context.Context, Item) (_ Answer, size int)
	Send     func(Answer) error
	// Drop, if set, gets each item that was read and will not be answered, or else
	// its answer that will not be sent. It may be called after Run has returned.
	Drop func(Item, Answer)
}

// job is an item between Recv and Send. It holds room for all that time, so no
// channel of jobs is ever full.
type job[Item, Answer any] struct {
	item         Item
	answer       Answer
	weight, size int64         // the room that it holds, and its answer's bytes
	answered     chan struct{} // closed once answer is set
}

type run[Item, Answer any] struct {
	Pipeline[Item, Answer]
	capacity      int64
	room          *semaphore.Weighted
	todo, inOrder chan *job[Item, Answer]
	readErr       error              // set before inOrder is closed
	head          *job[Item, Answer] // taken from inOrder, and not yet given to Send

	unsent     int64      // bytes of answers
	unsentFell *sync.Cond // its lock guards unsent
}

// Run reads items until Recv returns io.EOF, and sends their answers in the same
// order. While Send blocks, it soon stops reading and answering.
//
// After any other error from Recv, Run answers the earlier items and returns
// that error. An error from Send, or the end of ctx, stops it at once. No call
// of Answer or Send outlasts Run, but one of Recv may.
func (p Pipeline[Item, Answer]) Run(ctx context.Context) error {
	if p.Workers <= 0 {
		p.Workers = runtime.GOMAXPROCS(0)
	}
	if p.Drop == nil {
		p.Drop = func(Item, Answer) {}
	}
	r := &run[Item, Answer]{
		Pipeline: p, capacity: int64(p.Workers) * aheadBytes, unsentFell: sync.NewCond(new(sync.Mutex)),
		todo: make(chan *job[Item, Answer], p.Workers*aheadItems), inOrder: make(chan *job[Item, Answer], p.Workers*aheadItems),
	}
	if p.MaxAhead > 0 {
		r.capacity = min(r.capacity, p.MaxAhead)
	}
	r.room = semaphore.NewWeighted(r.capacity)

	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	defer func() {
		cancel()
		r.addUnsent(0) // wakes the workers
		working.Wait()
		go r.dropRest()
	}()
	go func() {
		r.readErr = r.read(ctx)
		close(r.inOrder)
	}()
	for range p.Workers {
		working.Go(func() { r.work(ctx) })
	}
	return r.write(ctx)
}

func (r *run[Item, Answer]) read(ctx context.Context) error {
	lightest := (r.capacity-1)/int64(cap(r.todo)) + 1
	for {
		item, size, err := r.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		j := &job[Item, Answer]{item: item, weight: min(max(int64(size), lightest), r.capacity), answered: make(chan struct{})}
		if err := r.room.Acquire(ctx, j.weight); err != nil {
			r.Drop(j.item, j.answer)
			return contextError(ctx)
		}
		r.inOrder <- j
		r.todo <- j
	}
}

func (r *run[Item, Answer]) work(ctx context.Context) {
	for r.mayAnswer(ctx) {
		select {
		case j := <-r.todo:
			answer, size := r.Answer(ctx, j.item)
			var none Item // an answer that waits need not keep its item
			j.item, j.answer, j.size = none, answer, int64(size)
			r.addUnsent(j.size)
			close(j.answered)
		case <-ctx.Done():
		}
	}
}

// mayAnswer waits while too much is unsent. Items are taken in order, so those
// answers wait for none that is yet to be taken.
func (r *run[Item, Answer]) mayAnswer(ctx context.Context) bool {
	r.unsentFell.L.Lock()
	defer r.unsentFell.L.Unlock()
	for r.unsent > r.capacity && ctx.Err() == nil {
		r.unsentFell.Wait()
	}
	return ctx.Err() == nil
}

func (r *run[Item, Answer]) addUnsent(bytes int64) {
	r.unsentFell.L.Lock()
	defer r.unsentFell.L.Unlock()
	r.unsent += bytes
	r.unsentFell.Broadcast()
}

func (r *run[Item, Answer]) write(ctx context.Context) (err error) {
	for {
		if r.head, err = receive(ctx, r.inOrder); err != nil {
			return err
		}
		j := r.head
		if j == nil {
			return r.readErr
		}
		if _, err := receive(ctx, j.answered); err != nil {
			return err
		}
		r.head = nil
		if err := r.Send(j.answer); err != nil {
			return err
		}
		r.addUnsent(-j.size)
		r.room.Release(j.weight)
	}
}

// dropRest ends when the last call of Recv has.
func (r *run[Item, Answer]) dropRest() {
	if r.head != nil {
		r.Drop(r.head.item, r.head.answer)
	}
	for j := range r.inOrder {
		r.Drop(j.item, j.answer)
	}
}

// receive returns the next value of c, and an error if ctx has ended.
func receive[T any](ctx context.Context, c <-chan T) (value T, _ error) {
	select {
	case value = <-c:
	case <-ctx.Done():
	}
	return value, contextError(ctx)
}

func contextError(ctx context.Context) error {
	return status.FromContextError(ctx.Err()).Err()
}
