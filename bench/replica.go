package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/server"
)

// replicaVariable holds the catalog of a child that is to be a server.
const replicaVariable = "TENON_BENCH_REPLICA"

// What server/deploy gives a replica.
const replicaMemory = 1 << 30

var replicaEnvironment = []string{"GOGC=400", "GOMEMLIMIT=900MiB", "GOMAXPROCS=2"}

// runReplica serves on the listener that it inherits, until its input ends. It
// answers each line of that with the CPU time that it has used.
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
		meter := measure.Start()
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fmt.Println(meter.CPU(1).Value)
		}
	}()
	return s.Serve(ctx, listener)
}

// replica is a server in a process of its own, so that what it uses can be told from what its client does.
type replica struct {
	conn   *grpc.ClientConn
	child  *exec.Cmd
	input  io.WriteCloser
	output io.Reader
}

func (h *harness) withReplica(ctx context.Context, use func(*replica) error) error {
	started := make(chan *replica, 1)
	return withConn(ctx, func(ctx context.Context, listener net.Listener) error {
		r, err := startReplica(h.catalog, listener.(*net.TCPListener))
		if err != nil {
			return err
		}
		started <- r
		<-ctx.Done()
		return errors.Join(r.input.Close(), r.child.Wait())
	}, func(conn *grpc.ClientConn) error {
		r := <-started
		r.conn = conn
		return use(r)
	})
}

func startReplica(catalogDir string, listener *net.TCPListener) (*replica, error) {
	defer listener.Close()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	r := &replica{child: exec.Command(self)}
	r.child.Env = slices.Concat(os.Environ(), replicaEnvironment, []string{replicaVariable + "=" + catalogDir})
	r.child.Stderr, r.child.ExtraFiles = os.Stderr, []*os.File{socket}
	if r.input, err = r.child.StdinPipe(); err != nil {
		return nil, err
	}
	if r.output, err = r.child.StdoutPipe(); err != nil {
		return nil, err
	}
	return r, r.child.Start()
}

func (r *replica) cpuSeconds() (seconds float64, err error) {
	if _, err = fmt.Fprintln(r.input); err == nil {
		_, err = fmt.Fscanln(r.output, &seconds)
	}
	return seconds, err
}

// residentPeak is 0 if the system does not say. In rusage, a child's figure would start at its parent's.
func (r *replica) residentPeak() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.child.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	if _, scanErr := fmt.Sscan(rest, &kib); err != nil || scanErr != nil {
		return 0
	}
	return kib * 1024
}
