# The cluster's default ingress class takes it.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: botmux-public
spec:
  tls:
    - {hosts: [chat.example.com], secretName: botmux-public-tls}
  rules:
    - host: chat.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: botmux-public, port: {name: public}}
