package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
)

// kubernetesVersion returns the version that the API server behaves as.
func (c *Client) kubernetesVersion(ctx context.Context) (string, error) {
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

type clusterVersion struct {
	Metadata metav1.ObjectMeta
	Status   struct {
		Desired struct{ Version string }
		History []struct{ Version string } // newest first
	}
}

// openShiftVersion returns the version that OpenShift runs or is moving to, or
// nothing for another kind of cluster.
func (c *Client) openShiftVersion(ctx context.Context, served Served) (string, error) {
	all, err := list[clusterVersion](ctx, c, served, "config.openshift.io/v1/ClusterVersion", "")
	for _, cv := range all {
		switch {
		case cv.Metadata.Name != "version": // OpenShift heeds no other
		case cv.Status.Desired.Version != "":
			return cv.Status.Desired.Version, nil
		case len(cv.Status.History) > 0:
			return cv.Status.History[0].Version, nil
		}
	}
	return "", err
}
