apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tenon
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tenon
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target:
        type: Utilization
        averageUtilization: 80
  behavior:
    scaleUp:
      # Loading a catalog is a burst that more replicas would not help with.
      stabilizationWindowSeconds: 60
