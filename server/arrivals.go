package server

import (
	"container/list"
	"sync"
	"time"

	"google.golang.org/grpc/mem"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// arrivals bounds the bytes of requests that have come only in part. gRPC tells
// no request's size before it has read all of it, so arrivals is its buffer pool,
// and counts what it takes. Past the limit, the newer half of the calls that are
// still arriving is refused.
type arrivals struct {
	limit int64 // at least one request

	mu      sync.Mutex
	bytes   int64
	calls   list.List // of chan error, oldest first
	leaving int       // calls that are refused, and have yet to drop their buffers
}

// receive reads a call's one request. The call must end if it fails.
func (a *arrivals) receive(recv func(any) error) (wire, error) {
	ended := make(chan error, 2) // the read's end, and a refusal
	a.mu.Lock()
	call := a.calls.PushBack(ended)
	a.mu.Unlock()

	var request wire
	go func() { // only the handler's return can break off a read
		err := recv(&request)
		a.leave(call)
		ended <- err
	}()
	if err := <-ended; err != nil {
		return nil, err
	}
	return request, nil
}

func (a *arrivals) leave(call *list.Element) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.calls.Remove(call) == nil {
		a.leaving--
	}
}

func (a *arrivals) Get(length int) *[]byte {
	buffer := mem.DefaultBufferPool().Get(length)
	a.mu.Lock()
	defer a.mu.Unlock()
	// The bound makes up for buffers that gRPC drops without a Put.
	a.bytes = min(a.bytes+int64(cap(*buffer)), int64(a.calls.Len()+a.leaving)*limits.RequestBytes)
	if a.bytes > a.limit && a.leaving == 0 {
		for range a.calls.Len() / 2 {
			newest := a.calls.Back()
			a.calls.Remove(newest).(chan error) <- gate.Busy(time.Second, "too many large requests are arriving at once")
			newest.Value = nil
			a.leaving++
		}
	}
	return buffer
}

func (a *arrivals) Put(buffer *[]byte) {
	a.mu.Lock()
	a.bytes = max(a.bytes-int64(cap(*buffer)), 0)
	a.mu.Unlock()
	mem.DefaultBufferPool().Put(buffer)
}
