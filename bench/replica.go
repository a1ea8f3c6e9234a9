package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strings"

	"google.golang.org/grpc"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/server"
)

// replicaVariable holds the catalog of a child that is to be a server.
const replicaVariable = "TENON_BENCH_REPLICA"

// What server/deploy gives a replica.
const replicaMemory = 1 << 30

var replicaEnvironment = []string{"GOGC=400", "GOMEMLIMIT=900MiB", "GOMAXPROCS=2"}

// runReplica serves on the listener that it inherits, until its input ends.
func runReplica(catalogDir string) error {
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return err
	}
	s, err := server.New([]catalog.Source{catalog.NewSource(catalogName, catalogDir)}, server.Options{
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})), PollInterval: -1,
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends the input too
	}()
	return s.Serve(ctx, listener)
}

// withReplica runs a server in a process of its own, so that its memory can be
// told from its client's. It returns the most that was resident, or 0 if the system does not say.
func (h *harness) withReplica(ctx context.Context, use func(*grpc.ClientConn) error) (peak float64, err error) {
	err = withConn(ctx, func(ctx context.Context, listener net.Listener) error {
		self, selfErr := os.Executable()
		socket, socketErr := listener.(*net.TCPListener).File()
		if err := errors.Join(selfErr, socketErr, listener.Close()); err != nil {
			return err
		}
		child := exec.Command(self)
		child.Env = append(append(os.Environ(), replicaEnvironment...), replicaVariable+"="+h.catalog)
		child.Stderr, child.ExtraFiles = os.Stderr, []*os.File{socket}
		input, err := child.StdinPipe()
		if err == nil {
			err = child.Start()
		}
		if err := errors.Join(err, socket.Close()); err != nil {
			return err
		}
		<-ctx.Done()
		peak = residentPeak(child.Process.Pid)
		return errors.Join(input.Close(), child.Wait())
	}, use)
	return peak, err
}

// residentPeak does not use rusage, whose figure for a child starts at its parent's.
func residentPeak(pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	if _, scanErr := fmt.Sscan(rest, &kib); err != nil || scanErr != nil {
		return 0
	}
	return kib * 1024
}
