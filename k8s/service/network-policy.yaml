apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: botmux
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: botmux}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        # An expression, since Kustomize would add this service's own labels to matchLabels.
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [router]}
      ports: [{port: 50051}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9090}]
  egress:
    # Traces
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 4317}]
