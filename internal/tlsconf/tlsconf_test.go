package tlsconf

import (
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/tlsconf/tlstest"
)

func handshake(server, client *tls.Config) error {
	a, b := net.Pipe()
	clientErr := make(chan error)
	go func() {
		_, err := io.ReadAll(tls.Client(b, client))
		b.Close()
		clientErr <- err
	}()
	err := tls.Server(a, server).Handshake()
	a.Close()
	return errors.Join(err, <-clientErr)
}

func TestRotation(t *testing.T) {
	own, clients, formerClient := tlstest.New(t), tlstest.New(t), tlstest.New(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.Rename(clients.Cert, formerClient.Cert))
	check(os.Rename(clients.Key, formerClient.Key))
	var log strings.Builder
	server, err := Server(own.Cert, own.Key, clients.CA, slog.New(slog.NewTextHandler(&log, nil)))
	check(err)
	former, err := Client(own.CA, formerClient.Cert, formerClient.Key, "localhost")
	check(err)
	check(handshake(server, former))

	// Halfway through a rotation the key is another's and the CA is gone.
	check(os.Rename(tlstest.New(t).Key, own.Key))
	check(os.Remove(clients.CA))
	check(handshake(server, former))
	check(handshake(server, former))
	if n := strings.Count(log.String(), "keeping the last good"); n != 2 {
		t.Errorf("%d warnings, want one for the pair and one for the CA:\n%s", n, &log)
	}

	clients.Rotate(t)
	if handshake(server, former) == nil {
		t.Error("a client of the former CA is still let in")
	}
	check(os.Rename(clients.Cert, formerClient.Cert))
	check(os.Rename(clients.Key, formerClient.Key))
	check(handshake(server, former))
}

func TestBadFiles(t *testing.T) {
	f, other := tlstest.New(t), tlstest.New(t)
	for want, files := range map[string]tlstest.Files{
		"both be given":                     {Cert: f.Cert},
		f.Key + " holds no PEM certificate": {CA: f.Key, Cert: f.Cert, Key: f.Key},
		other.Key:                           {Cert: f.Cert, Key: other.Key},
		f.Cert + ".missing":                 {Cert: f.Cert + ".missing", Key: f.Key},
	} {
		_, clientErr := Client(files.CA, files.Cert, files.Key, "")
		_, serverErr := Server(files.Cert, files.Key, files.CA, slog.Default())
		for _, err := range []error{clientErr, serverErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	}
}
