package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenon-resolver/tenon/internal/decode"
)

// ReadObjects reads objects that are in memory, such as an informer's. Each must
// state its apiVersion and kind. Kinds that say nothing of packages are passed over.
func ReadObjects(objects []runtime.Object, opts Options) (*Snapshot, error) {
	o := newObjects(opts)
	for i, object := range objects {
		gvk := object.GetObjectKind().GroupVersionKind()
		if gvk.Kind == "" {
			return nil, fmt.Errorf("object %d, a %T, does not state its kind", i, object)
		}
		data, err := json.Marshal(object)
		if err == nil {
			err = o.add(gvk, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return o.snapshot(), nil
}

// ReadFiles reads a file of objects or Lists, as kubectl get -o yaml or -o json saves
// them, or all such files below a folder, as in a must-gather.
func ReadFiles(ctx context.Context, path string, opts Options) (*Snapshot, error) {
	files, err := objectFiles(path)
	if err != nil {
		return nil, err
	}
	s := &saved{objects: newObjects(opts)}
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		err = s.read(ctx, name, file)
		if file.Close(); err != nil {
			return nil, err
		}
	}
	return s.finish(path)
}

// ReadStream is ReadFiles for the content of one file. The name is for errors.
func ReadStream(ctx context.Context, name string, content io.Reader, opts Options) (*Snapshot, error) {
	s := &saved{objects: newObjects(opts)}
	if err := s.read(ctx, name, content); err != nil {
		return nil, err
	}
	return s.finish(name)
}

// objectFiles returns a file, or a folder's JSON and YAML files that are not hidden.
func objectFiles(path string) (files []string, _ error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	root := path + string(filepath.Separator) // which follows a link
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != root && strings.HasPrefix(filepath.Base(name), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden || !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))):
			return err
		}
		info, err := os.Stat(name)
		if err == nil && info.Mode().IsRegular() {
			files = append(files, name)
		}
		return err
	})
	return files, err
}

// saved fills objects from files.
type saved struct {
	*objects
	found bool // an object or a List
}

func (s *saved) read(ctx context.Context, name string, content io.Reader) error {
	return decode.Lists(name, content, func(doc decode.Value) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.addDocument(name, doc, schema.GroupVersionKind{})
	})
}

// addDocument takes an object or a list of them. Without a kind of its own, it has implied.
func (s *saved) addDocument(file string, doc decode.Value, implied schema.GroupVersionKind) error {
	gvk := implied
	if kind := doc.Get("kind").Text(); kind != "" {
		gvk = schema.FromAPIVersionAndKind(doc.Get("apiVersion").Text(), kind)
	}
	s.found = s.found || gvk.Kind != ""
	items := doc.Get("items")
	switch {
	case doc.Kind() == decode.List:
		items = doc
	case items == nil && gvk.Kind != "":
		if err := s.add(gvk, doc.KubernetesJSON()); err != nil {
			return &decode.Error{File: file, Line: doc.Line(), Err: err}
		}
	}
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	for item := range items.Items() {
		if err := s.addDocument(file, item, gvk); err != nil {
			return err
		}
	}
	return nil
}

func (s *saved) finish(name string) (*Snapshot, error) {
	if !s.found {
		return nil, fmt.Errorf("%s has no Kubernetes object, such as kubectl get -o yaml saves", name)
	}
	return s.snapshot(), nil
}
