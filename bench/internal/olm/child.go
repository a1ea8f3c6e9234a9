package olm

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// childVariable is set in the environment of a child.
const childVariable = "TENON_BENCH_OLM_CHILD"

// IsChild reports whether a Process started this program, which must then call
// RunChild and exit.
func IsChild() bool { return os.Getenv(childVariable) != "" }

// RunChild reads a Config and then requests from its standard input, and answers
// each. It returns when the input ends or a request reaches the time limit.
func RunChild(ctx context.Context) error {
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var config Config
	if err := in.Decode(&config); err != nil {
		return err
	}
	o, err := newOperator(ctx, config.CatalogDir, config.CacheDir)
	if err != nil {
		return err
	}
	runtime.GC() // No request pays for the garbage of starting.
	for {
		var wire []byte
		if err := in.Decode(&wire); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		req := &tenonv1.ResolveRequest{}
		if err := proto.Unmarshal(wire, req); err != nil {
			return err
		}
		answer, err := timeRequest(ctx, o, req, config.Limit)
		if err != nil {
			return err
		}
		if err := out.Encode(answer); err != nil || answer.Cost.Cut {
			return err
		}
	}
}

// timeRequest leaves OLM running if it reaches the limit, since nothing but the
// end of the process stops it.
func timeRequest(ctx context.Context, o *operator, req *tenonv1.ResolveRequest, limit time.Duration) (Answer, error) {
	subscriptions, err := o.subscribe(ctx, req)
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	done := make(chan error, 1)
	meter := measure.Start()
	go func() {
		var err error
		answer, err = o.resolve(subscriptions)
		done <- err
	}()
	select {
	case err := <-done:
		answer.Cost = meter.CPU(1)
		return answer, err
	case <-time.After(limit):
		cost := meter.CPU(1)
		cost.Cut = true
		return Answer{Cost: cost}, nil
	}
}
