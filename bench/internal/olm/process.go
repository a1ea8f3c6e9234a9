// Package olm runs OLM v0's resolver. It cannot be cancelled, so it runs in a
// child process, which also keeps its heap and CPU time apart from tenon's.
package olm

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// startLimit is how long a child may take beyond a request's limit, to load the
// catalog, before it is killed.
const startLimit = 5 * time.Minute

// Config says what OLM resolves against.
type Config struct {
	// CatalogDir holds a file-based catalog.
	CatalogDir string
	// CacheDir is scratch space, which the caller removes.
	CacheDir string
	// Limit bounds each request, by the clock.
	Limit time.Duration
}

// Answer is what OLM made of a request. If Cost.Cut is set it reached the time
// limit, and there is no verdict.
type Answer struct {
	Satisfiable bool
	// Bundles are those that it would add.
	Bundles []string
	// Cost is in CPU time.
	Cost measure.Sample
}

// Process is a child that starts when it is needed. It is not safe for
// concurrent use.
type Process struct {
	Config Config

	child *exec.Cmd
	in    *gob.Encoder
	out   *gob.Decoder
}

// Resolve asks OLM for the next hop. Of the request it reads only the packages
// to install, and which bundles of those are installed.
func (p *Process) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (Answer, error) {
	wire, err := proto.Marshal(req)
	if err != nil {
		return Answer{}, err
	}
	if p.child == nil {
		if err := p.start(); err != nil {
			return Answer{}, fmt.Errorf("starting OLM: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, p.Config.Limit+startLimit)
	defer cancel()
	child := p.child.Process
	stop := context.AfterFunc(ctx, func() { _ = child.Kill() })
	defer stop()

	var answer Answer
	if err = p.in.Encode(wire); err == nil {
		err = p.out.Decode(&answer)
	}
	if err != nil || answer.Cost.Cut {
		p.Stop()
	}
	if err != nil {
		return Answer{}, fmt.Errorf("OLM's process ended without an answer: %w", err)
	}
	return answer, nil
}

func (p *Process) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self)
	child.Env = append(os.Environ(), childVariable+"=1")
	child.Stderr = os.Stderr
	in, err := child.StdinPipe()
	if err != nil {
		return err
	}
	out, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	p.child, p.in, p.out = child, gob.NewEncoder(in), gob.NewDecoder(out)

	// A child that is killed leaves its cache locked, so each has its own.
	config := p.Config
	if config.CacheDir, err = os.MkdirTemp(config.CacheDir, "olm"); err != nil {
		return err
	}
	return p.in.Encode(config)
}

// Stop ends the child, if there is one.
func (p *Process) Stop() {
	if p.child != nil {
		_ = p.child.Process.Kill() // It may have ended by itself.
		_ = p.child.Wait()
		p.child = nil
	}
}
