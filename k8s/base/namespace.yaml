apiVersion: v1
kind: Namespace
metadata:
  name: botmux
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Nothing goes in or out of a pod but DNS, and what a policy of its own allows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # To any address, since a node's own DNS cache is no pod.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
