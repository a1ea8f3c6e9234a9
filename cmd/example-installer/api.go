package main

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// anyVersion, as an API's version, stands for all of them.
const anyVersion = "*"

var errNotServed = errors.New("the API is not served")

// parseAPI reads an API as tenon writes it: GROUP/VERSION/KIND, or v1/KIND.
func parseAPI(api string) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(path.Dir(api), path.Base(api))
}

func formatAPI(group, version, kind string) string { return path.Join(group, version, kind) }

func sameKind(a, b string) bool { return parseAPI(a).GroupKind() == parseAPI(b).GroupKind() }

// client returns the client for an API, and the namespace of its objects. It asks
// only the API's own group, so one that is broken elsewhere does not matter.
func (in *installer) client(ctx context.Context, api string) (_ dynamic.ResourceInterface, namespace string, _ error) {
	gvk := parseAPI(api)
	root, versions := "/apis/"+gvk.Group, []metav1.GroupVersionForDiscovery{{Version: gvk.Version}}
	if gvk.Group == "" {
		root, versions[0].Version = "/api", "v1"
	} else if gvk.Version == anyVersion {
		var group metav1.APIGroup
		if err := in.discover(ctx, root, &group); err != nil {
			return nil, "", err
		}
		versions = group.Versions
	}
	for _, v := range versions {
		var list metav1.APIResourceList
		if err := in.discover(ctx, root+"/"+v.Version, &list); err != nil {
			return nil, "", err
		}
		for _, r := range list.APIResources {
			if r.Kind != gvk.Kind || strings.Contains(r.Name, "/") { // a subresource
				continue
			}
			if r.Namespaced {
				namespace = in.namespace
			}
			return in.kube.Resource(schema.GroupVersionResource{Group: gvk.Group, Version: v.Version, Resource: r.Name}).Namespace(namespace), namespace, nil
		}
	}
	return nil, "", errNotServed
}

// discover reads a document of discovery. One that is not there stays empty.
func (in *installer) discover(ctx context.Context, url string, document any) error {
	data, err := in.rest.Get().AbsPath(url).DoRaw(ctx)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, document)
}
