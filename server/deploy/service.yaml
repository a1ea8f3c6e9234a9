# Headless, so that a client sees every replica and spreads its calls itself. A
# cluster IP would pin each client's one connection to one pod.
apiVersion: v1
kind: Service
metadata:
  name: tenon
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: tenon
  ports:
  - name: grpc
    port: 50051
    targetPort: grpc
  - name: metrics
    port: 9464
    targetPort: metrics
