apiVersion: apps/v1
kind: Deployment
metadata:
  name: botmux
spec:
  # The autoscaler owns the number of replicas. One given here would come back with every apply.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  # For the routers to find a new pod before an old one goes.
  minReadySeconds: 10
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 30
      containers:
        - name: botmux
          image: botmux
          args:
            - serve
            - /data/bot
            - --no-build
            - --only=$(SERVICE)
            - --host=0.0.0.0
            - --port=50051
            - --health-port=50052
            - --metrics-port=9090
            - --json-logs
          env:
            - name: SERVICE
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['app.kubernetes.io/component']"}
            - name: BOTMUX_SERVICE_KEY
              valueFrom:
                secretKeyRef: {name: botmux, key: BOTMUX_SERVICE_KEY}
          envFrom:
            # For settings of your own, such as OTEL_EXPORTER_OTLP_ENDPOINT.
            - configMapRef: {name: botmux, optional: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            - {name: metrics, containerPort: 9090}
          # The port opens once the service has checked, loaded and warmed up its part.
          startupProbe:
            grpc: {port: 50052}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 50052}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # It goes on answering while its address leaves DNS.
            preStop:
              sleep: {seconds: 10}
          # The memory limit has room for three releases: the stable one, a canary, and one that is taking over.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: botmux-data}
        - name: tmp
          emptyDir: {sizeLimit: 512Mi}
