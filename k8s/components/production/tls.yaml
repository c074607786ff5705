apiVersion: apps/v1
kind: Deployment
metadata:
  name: each
spec:
  template:
    spec:
      containers:
        - name: botmux
          env:
            - {name: BOTMUX_TLS_CERT, value: /tls/tls.crt}
            - {name: BOTMUX_TLS_KEY, value: /tls/tls.key}
            - {name: BOTMUX_TLS_CA, value: /tls/ca.crt}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: tls
          # 0440: the pod's group reads it.
          secret: {secretName: botmux-tls, defaultMode: 288}
