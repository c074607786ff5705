apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: botmux-public
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: router, botmux/track: stable}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {botmux/ingress: "true"}
      ports: [{port: 8052}]
