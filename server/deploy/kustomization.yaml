# A base to build on: an overlay sets the namespace, the image and the catalogs.
# See docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: tenon
  includeSelectors: true
resources:
- deployment.yaml
- service.yaml
- autoscaler.yaml
- disruption-budget.yaml
configMapGenerator:
# Any flag of `tenon serve`, as its variable. A change rolls the pods.
- name: tenon
  literals:
  - TENON_CATALOG=operatorhub=oci://quay.io/operatorhubio/catalog:latest
  - TENON_POLL_INTERVAL=5m
  - TENON_LISTEN=:50051
  - TENON_METRICS_LISTEN=:9464
  - TENON_CACHE_DIR=/cache
  - TENON_LOG_FORMAT=json
  # Collect garbage less often, for as long as GOMEMLIMIT allows.
  - GOGC=400
  # Keep it a little under the container's memory limit.
  - GOMEMLIMIT=900MiB
