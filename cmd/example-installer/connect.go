package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// maxResponseBytes is above gRPC's default, which a plan of many hops can pass.
const maxResponseBytes = 64 << 20

func newInstaller(conn *grpc.ClientConn, opts options) (*installer, error) {
	config, err := loadKubeconfig(opts)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{} // the API server paces its clients
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, err
	}
	return &installer{
		tenon: tenonv1.NewResolverServiceClient(conn), config: config, rest: client, kube: dynamic.New(client),
		options: opts.cluster, namespace: opts.cluster.Namespace,
	}, nil
}

func loadKubeconfig(opts options) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = opts.kubeconfig
	if opts.kubeconfig+opts.context == "" {
		return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{}).ClientConfig()
	}
	// What is named never falls back on the cluster that this pod runs in.
	loaded, err := rules.Load()
	if err != nil {
		return nil, err
	}
	return clientcmd.NewNonInteractiveClientConfig(*loaded, opts.context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
}

func dial(opts options) (*grpc.ClientConn, error) {
	transport, err := transportOf(opts)
	if err != nil {
		return nil, err
	}
	return grpc.NewClient(opts.server, grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)))
}

func transportOf(opts options) (credentials.TransportCredentials, error) {
	if opts.ca+opts.cert+opts.certKey == "" {
		return insecure.NewCredentials(), nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if opts.ca != "" {
		pem, err := os.ReadFile(opts.ca)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", opts.ca)
		}
	}
	if opts.cert+opts.certKey != "" {
		pair, err := tls.LoadX509KeyPair(opts.cert, opts.certKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert %q and --tls-key %q: %w", opts.cert, opts.certKey, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return credentials.NewTLS(config), nil
}
