# Lets staff upload files in the console. A router then builds releases itself, so it takes the build's image and room.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component=router}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/image, value: botmux-build}
      - {op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 8Gi}
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component=router}
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: each
      spec:
        template:
          spec:
            volumes:
              - name: tmp
                emptyDir: {sizeLimit: 4Gi}
