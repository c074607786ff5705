# What all six services have. Each folder of ../services names it, and adds what is its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
  - network-policy.yaml
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: botmux
      # A canary has another, so that neither side's selectors take in the other's pods.
      botmux/track: stable
