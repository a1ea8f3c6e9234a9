//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// patience bounds every wait. It is long for the sake of loaded machines.
const patience = 3 * time.Minute

func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// result is how a command ended. Its status is -1 if it was killed.
type result struct {
	status         int
	stdout, stderr string
}

// run runs a command to its end, or kills it when ctx ends.
func run(ctx context.Context, t *testing.T, program string, args ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// want checks the exit status, and that standard error has each of the parts.
func (r result) want(t *testing.T, status int, parts ...string) result {
	t.Helper()
	if r.status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", r.status, status, r.stdout, r.stderr)
	}
	for _, part := range parts {
		if !strings.Contains(r.stderr, part) {
			t.Errorf("standard error lacks %q:\n%s", part, r.stderr)
		}
	}
	return r
}

// daemon starts a server and waits until it is ready. Its stop kills the server
// and waits for it to be gone.
func daemon(dir string, ready func(context.Context) error, program string, args ...string) (stop func(), err error) {
	log, err := os.CreateTemp(dir, filepath.Base(program)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	alive, kill := context.WithCancel(context.Background())
	cmd := command(alive, program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	gone := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		kill()
		close(gone)
	}()
	stop = func() { kill(); <-gone }
	if err := eventually(alive, ready); err != nil {
		stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not get ready: %w\n%s", program, err, output[max(0, len(output)-4000):])
	}
	return stop, nil
}

// eventually tries until it succeeds, and otherwise returns the last error.
func eventually(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// freeAddresses returns distinct loopback addresses that nothing listens on.
func freeAddresses(n int) ([]string, error) {
	var addresses []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// serve runs `tenon serve` until the test ends, with a folder as the catalog
// "main", and returns its address.
func serve(t *testing.T, catalog string, flags ...string) string {
	t.Helper()
	addresses, err := freeAddresses(2)
	check(t, err)
	healthy := func(ctx context.Context) error {
		conn, err := grpc.NewClient(addresses[0], grpc.WithTransportCredentials(insecure.NewCredentials()))
		if err != nil {
			return err
		}
		defer conn.Close()
		health, err := healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{})
		if err == nil && health.Status != healthpb.HealthCheckResponse_SERVING {
			err = fmt.Errorf("health is %s", health.Status)
		}
		return err
	}
	args := []string{"serve", "--catalog", "main=" + catalog, "--listen", addresses[0], "--metrics-listen", addresses[1]}
	stop, err := daemon(t.TempDir(), healthy, env.tenon, append(args, flags...)...)
	check(t, err)
	t.Cleanup(stop)
	return addresses[0]
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}
