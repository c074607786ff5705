apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - volume.yaml
  - admin.yaml
  - build.yaml
  - ../services/router
  - ../services/faq
  - ../services/kg
  - ../services/task
  - ../services/chitchat
  - ../services/reader
