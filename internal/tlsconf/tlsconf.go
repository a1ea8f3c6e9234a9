// Package tlsconf makes TLS configurations from PEM files that may be replaced
// while the program runs.
package tlsconf

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
)

// Client returns the configuration of a client. Each argument may be empty.
// caFile takes the place of the system's roots, and is read once. certFile and
// keyFile, for mutual TLS, are read again for each connection.
func Client(caFile, certFile, keyFile, serverName string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: serverName}
	if caFile != "" {
		pem, err := os.ReadFile(caFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs, err = parsePool(caFile, pem); err != nil {
			return nil, err
		}
	}
	if certFile == "" && keyFile == "" {
		return config, nil
	}
	pair, err := watchPair(certFile, keyFile, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return pair.current(), nil
	}
	return config, nil
}

// Server returns the configuration of a server. With a clientCAFile, each
// client must show a certificate that it vouches for. All three files are read
// again for each connection; while they are unusable, as in the middle of a
// rotation, the last good ones serve and log says so.
func Server(certFile, keyFile, clientCAFile string, log *slog.Logger) (*tls.Config, error) {
	pair, err := watchPair(certFile, keyFile, log)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{
		MinVersion:     tls.VersionTLS12,
		NextProtos:     []string{"h2"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair.current(), nil },
		// A resumed session would outlive the certificates that it was made with.
		SessionTicketsDisabled: true,
	}
	if clientCAFile == "" {
		return config, nil
	}
	clientCAs, err := watch([]string{clientCAFile}, log, func(pems [][]byte) (*x509.CertPool, error) {
		return parsePool(clientCAFile, pems[0])
	})
	if err != nil {
		return nil, err
	}
	config.ClientAuth = tls.RequireAndVerifyClientCert
	template := config.Clone()
	config.GetConfigForClient = func(*tls.ClientHelloInfo) (*tls.Config, error) {
		current := template.Clone()
		current.ClientCAs = clientCAs.current()
		return current, nil
	}
	return config, nil
}

func watchPair(certFile, keyFile string, log *slog.Logger) (*watched[tls.Certificate], error) {
	if certFile == "" || keyFile == "" {
		return nil, errors.New("a TLS certificate and its key must both be given")
	}
	return watch([]string{certFile, keyFile}, log, func(pems [][]byte) (*tls.Certificate, error) {
		pair, err := tls.X509KeyPair(pems[0], pems[1])
		if err != nil {
			return nil, fmt.Errorf("certificate %s and key %s: %w", certFile, keyFile, err)
		}
		return &pair, nil
	})
}

func parsePool(file string, pem []byte) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return pool, nil
}
