# Where an operator's commands run. It needs no release, and what it does takes no memory from a router.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: botmux-admin
  labels: &labels
    app.kubernetes.io/name: botmux
    app.kubernetes.io/component: admin
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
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
      terminationGracePeriodSeconds: 1
      containers:
        - name: botmux
          image: botmux
          command: [sleep, infinity]
          env:
            - name: BOTMUX_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: botmux, key: BOTMUX_ADMIN_KEY}
            - name: BOTMUX_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: botmux, key: BOTMUX_DATABASE_URL}
            - name: BOTMUX_SESSIONS_URL
              valueFrom:
                secretKeyRef: {name: botmux, key: BOTMUX_SESSIONS_URL}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: botmux-data}
        - name: tmp
          emptyDir: {sizeLimit: 512Mi}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: botmux-admin
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: admin}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: router}
      ports: [{port: 50051}]
    - ports: [{port: 5432}, {port: 6379}]
