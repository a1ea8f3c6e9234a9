//go:build deps

// Package deps holds go.mod's requirements in place until code imports them.
package deps

import (
	_ "github.com/Masterminds/semver/v3"
	_ "github.com/blang/semver/v4"
	_ "github.com/go-air/gini"
	_ "github.com/goccy/go-json"
	_ "github.com/google/cel-go/cel"
	_ "github.com/google/cel-go/ext"
	_ "github.com/google/go-containerregistry/pkg/registry"
	_ "github.com/google/go-containerregistry/pkg/v1/mutate"
	_ "github.com/google/go-containerregistry/pkg/v1/remote"
	_ "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	_ "github.com/operator-framework/api/crds"
	_ "github.com/operator-framework/api/pkg/constraints"
	_ "github.com/operator-framework/api/pkg/operators/v1alpha1"
	_ "github.com/operator-framework/operator-registry/pkg/api"
	_ "github.com/operator-framework/operator-registry/pkg/cache"
	_ "github.com/operator-framework/operator-registry/pkg/server"
	_ "github.com/prometheus/client_golang/prometheus/promhttp"
	_ "github.com/prometheus/client_golang/prometheus/testutil"
	_ "github.com/rogpeppe/go-internal/testscript"
	_ "github.com/santhosh-tekuri/jsonschema/v6"
	_ "github.com/spf13/cobra"
	_ "go.yaml.in/yaml/v3"
	_ "golang.org/x/sync/errgroup"
	_ "golang.org/x/term"
	_ "golang.org/x/text/encoding/unicode"
	_ "google.golang.org/grpc/reflection"
	_ "k8s.io/client-go/discovery"
	_ "k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/tools/clientcmd"
	_ "pgregory.net/rapid"
)
