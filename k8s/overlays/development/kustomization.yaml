# For a cluster of one node, such as kind's: one replica each, stores of its own, and no TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: botmux-dev
resources: [../../base]
components: [../../components/stores]
images:
  - {name: botmux, newTag: dev}
  - {name: botmux-build, newTag: dev}
patches:
  - target: {kind: PersistentVolumeClaim}
    patch: |-
      - {op: replace, path: /spec/accessModes, value: [ReadWriteOnce]}
  - target: {kind: Deployment, labelSelector: botmux/track}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: 50m, memory: 256Mi}}
  - target: {kind: CronJob}
    patch: |-
      - op: replace
        path: /spec/jobTemplate/spec/template/spec/containers/0/resources/requests
        value: {cpu: 250m, memory: 1Gi}
