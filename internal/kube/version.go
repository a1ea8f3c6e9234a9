package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/version"
)

// Version returns the version that the API server behaves as.
func (c *Client) Version(ctx context.Context) (string, error) {
	info, err := get[version.Info](ctx, c.rest.Get().AbsPath("version"))
	if err != nil {
		return "", fmt.Errorf("get version: %w", err)
	}
	if info.GitVersion == "" {
		return "", errors.New("/version has no gitVersion: this is not a Kubernetes API server")
	}
	if info.EmulationMajor == "" || info.EmulationMinor == "" {
		return info.GitVersion, nil
	}
	// A server that emulates nothing reports its own minor version here.
	emulated := "v" + info.EmulationMajor + "." + strings.TrimSuffix(info.EmulationMinor, "+") + "."
	if strings.HasPrefix(info.GitVersion, emulated) {
		return info.GitVersion, nil
	}
	return emulated + "0", nil
}
