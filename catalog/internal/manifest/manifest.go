// Package manifest reads the Kubernetes objects that a bundle ships.
package manifest

import (
	"encoding/json"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

const (
	csvKind = "ClusterServiceVersion"
	crdKind = "CustomResourceDefinition"
)

// usualVersions has the apiVersion of each kind that OLM accepts in a bundle.
// OLM goes by the kind alone, so published manifests may lack an apiVersion.
var usualVersions = map[string]string{
	"ClusterRole":           "rbac.authorization.k8s.io/v1",
	"ClusterRoleBinding":    "rbac.authorization.k8s.io/v1",
	"ConfigMap":             "v1",
	"ConsoleCLIDownload":    "console.openshift.io/v1",
	"ConsoleLink":           "console.openshift.io/v1",
	"ConsolePlugin":         "console.openshift.io/v1",
	"ConsoleQuickStart":     "console.openshift.io/v1",
	"ConsoleYAMLSample":     "console.openshift.io/v1",
	"NetworkPolicy":         "networking.k8s.io/v1",
	"PodDisruptionBudget":   "policy/v1",
	"PodMonitor":            "monitoring.coreos.com/v1",
	"PriorityClass":         "scheduling.k8s.io/v1",
	"PrometheusRule":        "monitoring.coreos.com/v1",
	"Role":                  "rbac.authorization.k8s.io/v1",
	"RoleBinding":           "rbac.authorization.k8s.io/v1",
	"Secret":                "v1",
	"Service":               "v1",
	"ServiceAccount":        "v1",
	"ServiceMonitor":        "monitoring.coreos.com/v1",
	"VerticalPodAutoscaler": "autoscaling.k8s.io/v1",
	crdKind:                 "apiextensions.k8s.io/v1",
	csvKind:                 "operators.coreos.com/v1alpha1",
}

// Object is one manifest.
type Object struct {
	Resource   build.ResourceSpec
	Value      decode.Value
	apiVersion string
}

// IsCSV reports whether o is a ClusterServiceVersion.
func (o Object) IsCSV() bool { return o.Value.Get("kind").Is(csvKind) }

// JSON returns o as kubectl would send it, with the apiVersion of its Resource.
func (o Object) JSON() json.RawMessage {
	if o.Value.Get("apiVersion").Is(o.apiVersion) {
		return o.Value.KubernetesJSON()
	}
	fixed := property.Object{}.WithText("apiVersion", o.apiVersion)
	for key, value := range o.Value.Fields() {
		if key != "apiVersion" {
			fixed = fixed.With(key, value.KubernetesJSON())
		}
	}
	return fixed.JSON()
}

// Parse returns the objects in a file. Documents that are not Kubernetes
// objects are left out, and a List stands for its items.
func Parse(name string, data []byte) ([]Object, error) {
	docs, err := decode.Parse(name, data)
	if err != nil {
		return nil, err
	}
	shape := decode.Shape{File: name}
	objects := collect(&shape, nil, docs)
	return objects, shape.Err()
}

func collect(shape *decode.Shape, objects []Object, list decode.Value) []Object {
	for doc := range list.Items() {
		kind, apiVersion := shape.Text(doc.Get("kind")), shape.Text(doc.Get("apiVersion"))
		switch {
		case kind == "" && apiVersion == "", strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/"):
			continue
		case strings.HasSuffix(kind, "List") && doc.Get("items").Kind() == decode.List:
			objects = collect(shape, objects, doc.Get("items"))
			continue
		case kind == "":
			shape.Failf(doc, "the manifest has no kind")
		case kind == crdKind && apiVersion == "" && doc.Get("spec").Get("version") != nil:
			apiVersion = "apiextensions.k8s.io/v1beta1"
		case kind == csvKind, apiVersion == "":
			apiVersion = usualVersions[kind]
		}
		api := model.API(apiVersion + "/" + kind)
		if apiVersion == "" || !api.Valid() || strings.Contains(kind, "/") {
			shape.Failf(doc, "the manifest of kind %q needs an apiVersion, as GROUP/VERSION", kind)
		}
		metadata := shape.Map(doc.Get("metadata"))
		objects = append(objects, Object{Value: doc, apiVersion: apiVersion, Resource: build.ResourceSpec{
			API:       api,
			Name:      shape.Text(metadata.Get("name")),
			Namespace: shape.Text(metadata.Get("namespace")),
		}})
	}
	return objects
}
