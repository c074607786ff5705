# A copy of one service with another image, beside production's. It holds nothing else, so it can be deleted whole.
# It gets no traffic until: botmux canary start botmux-router:50051 --service faq=botmux-faq-canary:50051
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: botmux
# Any one of the six.
resources: [../../services/faq]
nameSuffix: -canary
labels:
  - includeSelectors: true
    pairs: {botmux/track: canary}
components: [../../components/production]
images:
  - {name: botmux, newName: botmux, newTag: canary}
