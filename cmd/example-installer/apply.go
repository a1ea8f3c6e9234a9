package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
)

const (
	pollInterval = 100 * time.Millisecond
	// waitLimit bounds the wait for an API to appear or an object to go.
	waitLimit = time.Minute
	// ownerPrefix starts the annotation that each package puts on its objects,
	// so that one that two packages ship stays until both are gone.
	ownerPrefix = "owner.example-installer/"
)

// owner returns a package's annotation key, which is also its field manager.
func (in *installer) owner(packageName string) string {
	return fmt.Sprintf("%s%.8x", ownerPrefix, sha256.Sum256([]byte(in.namespace+"/"+packageName)))
}

// apply applies manifests in order, and waits until their CRDs are served.
func (in *installer) apply(ctx context.Context, packageName string, manifests []manifest, result *release) error {
	owner := in.owner(packageName)
	var defined []string
	for _, m := range manifests {
		client, namespace, err := in.await(ctx, m.API)
		if err != nil {
			return err
		}
		annotations := labels.Merge(m.body.GetAnnotations(), labels.Set{owner: in.namespace + "/" + packageName})
		if m.API == csvAPI {
			if annotations["operatorframework.io/properties"], err = olmProperties(result.Package.message); err != nil {
				return err
			}
		}
		m.body.SetAnnotations(annotations)
		// A bundle's own namespace is a placeholder.
		m.body.SetNamespace(namespace)
		if _, err := client.Apply(ctx, m.Name, m.body, metav1.ApplyOptions{FieldManager: owner, Force: true}); err != nil {
			return fmt.Errorf("apply %s %s: %w", m.API, m.Name, err)
		}
		defined = append(defined, m.defines...)
	}
	for _, api := range defined {
		if _, _, err := in.await(ctx, api); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes a package's objects, last first. It keeps CRDs, since deleting
// one deletes its users' data.
func (in *installer) prune(ctx context.Context, packageName string, objects []object) error {
	for _, o := range slices.Backward(objects) {
		if sameKind(o.API, crdAPI) {
			continue
		}
		client, _, err := in.client(ctx, o.API)
		if err == nil {
			err = disown(ctx, client, o.Name, in.owner(packageName))
		}
		if err != nil && !errors.Is(err, errNotServed) && !apierrors.IsNotFound(err) {
			return fmt.Errorf("delete %s %s: %w", o.API, o.Name, err)
		}
	}
	return nil
}

// disown deletes an object that has no other owner, and waits until it is gone.
func disown(ctx context.Context, client dynamic.ResourceInterface, name, owner string) error {
	live, err := client.Get(ctx, name, metav1.GetOptions{})
	if err != nil || live.GetAnnotations()[owner] == "" {
		return err
	}
	for key := range live.GetAnnotations() {
		if key != owner && strings.HasPrefix(key, ownerPrefix) {
			patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: null}}}`, owner)
			_, err := client.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
			return err
		}
	}
	if err := client.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return poll(ctx, "it is still there", func(ctx context.Context) (bool, error) {
		_, err := client.Get(ctx, name, metav1.GetOptions{})
		return false, err // NotFound ends the wait
	})
}

// await waits until an API is served, and returns its client and its objects' namespace.
func (in *installer) await(ctx context.Context, api string) (client dynamic.ResourceInterface, namespace string, err error) {
	err = poll(ctx, "the API "+api+" is not served", func(ctx context.Context) (bool, error) {
		if client, namespace, err = in.client(ctx, api); errors.Is(err, errNotServed) {
			return false, nil
		}
		return true, err
	})
	return client, namespace, err
}

func poll(ctx context.Context, failure string, done wait.ConditionWithContextFunc) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, waitLimit, true, done)
	if wait.Interrupted(err) {
		return fmt.Errorf("%s: %w", failure, err)
	}
	return err
}
