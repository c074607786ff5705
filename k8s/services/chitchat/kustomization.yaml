apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../service]
nameSuffix: -chitchat
labels:
  - includeSelectors: true
    pairs: {app.kubernetes.io/component: chitchat}
components: [../../components/database]
