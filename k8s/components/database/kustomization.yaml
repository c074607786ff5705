# For a service that uses PostgreSQL. Add `to` to the rule once you know where yours is.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BOTMUX_DATABASE_URL, valueFrom: {secretKeyRef: {name: botmux, key: BOTMUX_DATABASE_URL}}}
  - target: {kind: NetworkPolicy}
    patch: |-
      - {op: add, path: /spec/egress/-, value: {ports: [{port: 5432}]}}
