apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tenon
spec:
  maxUnavailable: 1
  # A pod that cannot load its catalogs must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tenon
