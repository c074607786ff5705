# It never runs by itself. It is the pattern for: kubectl create job NAME --from=cronjob/botmux-build
apiVersion: batch/v1
kind: CronJob
metadata:
  name: botmux-build
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      # A fault in the content would only fail again.
      backoffLimit: 0
      ttlSecondsAfterFinished: 86400
      template:
        metadata:
          labels:
            app.kubernetes.io/name: botmux
            app.kubernetes.io/component: build
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: botmux
              image: botmux-build
              args: [build, /data/bot, --candidate]
              env:
                # The build takes in the live edits.
                - name: BOTMUX_DATABASE_URL
                  valueFrom:
                    secretKeyRef: {name: botmux, key: BOTMUX_DATABASE_URL}
              envFrom:
                - configMapRef: {name: botmux, optional: true}
              resources:
                requests: {cpu: "1", memory: 3Gi}
                limits: {memory: 8Gi}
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
            # A model is downloaded to here before it is exported.
            - name: tmp
              emptyDir: {sizeLimit: 4Gi}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: botmux-build
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: build}
  policyTypes: [Egress]
  egress:
    # The model hub, for the first build
    - ports: [{port: 443}]
    - ports: [{port: 5432}]
