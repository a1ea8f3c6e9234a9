# A small cluster without Prometheus. `tenon cluster` prints this for a real one.
kubernetesVersion: v1.34.3
apis:
  - v1/ConfigMap
  - v1/Service
  - apps/v1/Deployment
  - apiextensions.k8s.io/v1/CustomResourceDefinition
