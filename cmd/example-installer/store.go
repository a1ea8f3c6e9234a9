package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Each record is one key of one ConfigMap, so it changes all at once.
const (
	recordPrefix = "installed."
	recordLabel  = "example-installer/record"
	recordKey    = "record.json"
)

var (
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
)

// load creates the namespace if it is missing, and reads its records.
func (in *installer) load(ctx context.Context) error {
	_, err := in.kube.Resource(namespaces).Get(ctx, in.namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = in.kube.Resource(namespaces).Create(ctx, newObject("Namespace", in.namespace), metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	list, err := in.kube.Resource(configMaps).Namespace(in.namespace).List(ctx, metav1.ListOptions{LabelSelector: recordLabel})
	if err != nil {
		return err
	}
	in.records = records{}
	for _, item := range list.Items {
		r := in.records.of(strings.TrimPrefix(item.GetName(), recordPrefix))
		r.version = item.GetResourceVersion()
		r.saved, _, _ = unstructured.NestedString(item.Object, "data", recordKey)
		if err := r.decode(); err != nil {
			return fmt.Errorf("ConfigMap %s: %s: %w", item.GetName(), recordKey, err)
		}
	}
	return nil
}

// decode fills a record from its saved text, which a person may have edited.
func (r *record) decode() error {
	if err := json.Unmarshal([]byte(r.saved), r); err != nil {
		return err
	}
	if r.Installed != nil && r.Installed.Package.message == nil {
		return errors.New("installed has no package")
	}
	if p := r.Pending; p != nil && (p.Step.message == nil || len(p.Step.message.Resources) > 0 && (p.Result == nil || p.Result.Package.message == nil)) {
		return errors.New("pending lacks its step or its result")
	}
	return nil
}

// save writes a record if it has changed, and deletes one that is empty. It
// fails if somebody else has written that record since it was read.
func (in *installer) save(ctx context.Context, r *record) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	text, empty := string(encoded), string(encoded) == "{}"
	if text == r.saved || empty && r.version == "" {
		return nil
	}
	configMap := newObject("ConfigMap", recordPrefix+r.name)
	configMap.SetLabels(map[string]string{recordLabel: "true"})
	configMap.SetResourceVersion(r.version)
	configMap.Object["data"] = map[string]string{recordKey: text}

	client := in.kube.Resource(configMaps).Namespace(in.namespace)
	switch {
	case empty:
		err = client.Delete(ctx, configMap.GetName(), *metav1.NewRVDeletionPrecondition(r.version))
		configMap.SetResourceVersion("")
	case r.version == "":
		configMap, err = client.Create(ctx, configMap, metav1.CreateOptions{})
	default:
		configMap, err = client.Update(ctx, configMap, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("record %s: %w", r.name, err)
	}
	r.saved, r.version = text, configMap.GetResourceVersion()
	return nil
}

func newObject(kind, name string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetAPIVersion("v1")
	o.SetKind(kind)
	o.SetName(name)
	return o
}
