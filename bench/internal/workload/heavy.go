package workload

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Values returns a request for one package, with a layer that holds a list of count items.
func (w *Requests) Values(ctx context.Context, count int) (*tenonv1.ResolveRequest, error) {
	req, err := w.Large(ctx, 1)
	if err != nil {
		return nil, err
	}
	items := make([]any, count)
	for i := range items {
		items[i] = map[string]any{"name": fmt.Sprint("E", i), "value": "x"}
	}
	values, err := structpb.NewStruct(map[string]any{"env": items})
	for _, install := range req.GetInstalls() {
		install.Config = []*tenonv1.ConfigLayer{{Name: "own", Values: values}}
	}
	return req, err
}

// Shared returns a request like Large, with one layer of that many keys for all its packages.
func (w *Requests) Shared(ctx context.Context, size, keys int) (*tenonv1.ResolveRequest, error) {
	req, err := w.Large(ctx, size)
	if err != nil {
		return nil, err
	}
	values := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for i := range keys {
		values.Fields[fmt.Sprint("k", i)] = structpb.NewNumberValue(float64(i))
	}
	req.SharedConfig = []*tenonv1.ConfigLayer{{Name: "all", Values: values}}
	return req, nil
}

// Everything returns a request to upgrade every package from the last entry of its default channel.
func (w *Requests) Everything(ctx context.Context) (*tenonv1.ResolveRequest, error) {
	req := install(w.packages...)
	req.Cluster = &tenonv1.Cluster{}
	for _, name := range w.packages {
		entries, err := w.defaultChannel(ctx, name)
		if err != nil {
			return nil, err
		}
		req.Cluster.Installed = append(req.Cluster.Installed, &tenonv1.InstalledPackage{Package: name, Bundle: entries[len(entries)-1].GetBundle()})
	}
	return req, nil
}
