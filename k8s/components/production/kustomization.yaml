# What production and its canaries share: TLS, and replicas that are spread out.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    path: tls.yaml
  - target: {kind: Deployment, labelSelector: botmux/track}
    path: spread.yaml
  - target: {kind: HorizontalPodAutoscaler}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 2}
      - {op: replace, path: /spec/maxReplicas, value: 10}
