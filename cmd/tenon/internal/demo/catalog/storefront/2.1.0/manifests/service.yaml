apiVersion: v1
kind: Service
metadata:
  name: storefront-metrics
  labels: {app: storefront}
spec:
  selector: {app: storefront}
  ports:
    - {name: metrics, port: 8080}
