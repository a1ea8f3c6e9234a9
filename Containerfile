FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
ARG TARGETOS TARGETARCH
# Follow go.mod, should it ask for a later Go than the image has.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /tenon ./cmd/tenon

# It has the public CA certificates and a /tmp, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /tenon /usr/local/bin/tenon
# A number, so that Kubernetes can check runAsNonRoot.
USER 65532:65532
# Loopback, the default, cannot be reached from outside a container.
ENV TENON_LISTEN=:50051 TENON_METRICS_LISTEN=:9464
EXPOSE 50051 9464
ENTRYPOINT ["/usr/local/bin/tenon"]
CMD ["serve"]
