# Opens the routers' public port, for the widget and the connectors, to an ingress controller. It reaches no other port.
# Put your host name in ingress.yaml, and the channels' variables in the Secret botmux-channels.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [service.yaml, network-policy.yaml, ingress.yaml]
patches:
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component=router}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--public-port=8052"}
      - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: public, containerPort: 8052}}
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: botmux-channels}}}
