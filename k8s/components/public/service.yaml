apiVersion: v1
kind: Service
metadata:
  name: botmux-public
spec:
  # Any router can take any call, so no affinity is needed.
  selector:
    app.kubernetes.io/name: botmux
    app.kubernetes.io/component: router
    botmux/track: stable
  ports:
    - {name: public, port: 8052, targetPort: public, appProtocol: http}
