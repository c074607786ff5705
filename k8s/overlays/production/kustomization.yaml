# You bring Valkey, PostgreSQL, and the secrets botmux and botmux-tls. docs/operations.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: botmux
resources: [../../base]
components: [../../components/production]
images:
  - {name: botmux, newName: botmux, newTag: stable}
  - {name: botmux-build, newName: botmux-build, newTag: stable}
patches:
  - target: {kind: PersistentVolumeClaim}
    patch: |-
      # Name a class of your cluster that many nodes can mount at once.
      - {op: add, path: /spec/storageClassName, value: shared}
