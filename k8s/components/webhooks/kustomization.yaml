# For a service that calls webhooks: tasks' actions, and the router's hand-off. It may reach any host on port 443.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BOTMUX_WEBHOOK_SECRET, valueFrom: {secretKeyRef: {name: botmux, key: BOTMUX_WEBHOOK_SECRET}}}
  - target: {kind: NetworkPolicy}
    patch: |-
      - {op: add, path: /spec/egress/-, value: {ports: [{port: 443}]}}
