apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenon
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: tenon
  # A gRPC client looks the Service up at most every 30 s, and DNS may be as old.
  # It must learn of a new pod before the last one that it knows goes.
  minReadySeconds: 40
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenon
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # tenon never calls the Kubernetes API.
      automountServiceAccountToken: false
      # A Service's variables would look like tenon's own: TENON_PORT and so on.
      enableServiceLinks: false
      # More than the preStop pause and --drain-timeout together.
      terminationGracePeriodSeconds: 30
      # The image sets the user, so that OpenShift may choose another.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: tenon
      containers:
      - name: tenon
        image: tenon:latest
        args: [serve]
        envFrom:
        - configMapRef:
            name: tenon
        ports:
        - name: grpc
          containerPort: 50051
        - name: metrics
          containerPort: 9464
        # The server listens before it loads, so a slow load needs no startup probe.
        livenessProbe:
          grpc:
            port: 50051
            service: liveness
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          grpc:
            port: 50051
          periodSeconds: 5
          timeoutSeconds: 3
        lifecycle:
          # Time for DNS to drop the pod before it stops listening.
          preStop:
            sleep:
              seconds: 5
        resources:
          requests:
            cpu: 500m
            memory: 512Mi
          limits:
            cpu: "2"
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: cache
          mountPath: /cache
      volumes:
      - name: cache
        emptyDir: {}
