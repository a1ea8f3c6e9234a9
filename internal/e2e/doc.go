// Package e2e tests the built commands against a real kube-apiserver, etcd and
// OLM, which it starts on loopback. Its tests have the build tag e2e: run `make e2e`.
package e2e
