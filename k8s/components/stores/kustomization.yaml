# One Valkey and one PostgreSQL, with no replica and no TLS.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - valkey.yaml
  - postgres.yaml
