# Building and testing need only Go. `lint` and `generate` also need buf and
# golangci-lint.

GO ?= go

# golangci-lint caches findings with their paths. Those of another checkout that
# is gone would no longer match their nolint comments.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/.lint-cache

.PHONY: build test lint generate baseline e2e

build:
	$(GO) build -o bin/ ./cmd/...

test:
	$(GO) test $(TESTFLAGS) ./...

lint:
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "run gofmt on: $$files"; exit 1; }
	$(GO) vet -tags e2e ./...
	$(GO) -C bench vet ./...
	golangci-lint run --build-tags e2e
	cd bench && golangci-lint run
	cd proto && buf lint && buf format --diff --exit-code
	cd proto && buf breaking --path tenon --against baseline.binpb

generate:
	cd proto && buf generate
	cd proto && buf build --path tenon --exclude-imports --as-file-descriptor-set -o ../server/descriptors.binpb

# Records additions to the proto and the Go API as released. It refuses a break.
baseline:
	cd proto && buf breaking --path tenon --against baseline.binpb
	cd proto && buf build --path tenon --exclude-source-info -o baseline.binpb
	$(GO) test ./internal/apicheck -update

# Needs etcd, helm, kube-apiserver, kubectl and kustomize on PATH, and TENON_TESTDATA. The tests
# with OLM mostly wait, so all of them run at once. The first run compiles OLM.
e2e:
	$(GO) test -tags e2e -count=1 -parallel 24 -timeout 20m $(TESTFLAGS) ./internal/e2e

# The harness is a module of its own. docs/performance.md lists its BENCHFLAGS.
.PHONY: bench bench-small

bench:
	$(GO) -C bench build -o ../bin/tenon-bench .
	bin/tenon-bench $(BENCHFLAGS)

bench-small:
	$(GO) -C bench test $(TESTFLAGS) ./...
	$(MAKE) bench BENCHFLAGS="-small $(BENCHFLAGS)"
