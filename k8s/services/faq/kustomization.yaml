apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../service]
nameSuffix: -faq
labels:
  - includeSelectors: true
    pairs: {app.kubernetes.io/component: faq}
components: [../../components/database]
