apiVersion: apps/v1
kind: Deployment
metadata:
  name: each
spec:
  template:
    spec:
      # pod-template-hash narrows each to the pods of one revision of one Deployment.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: botmux}
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: botmux}
          matchLabelKeys: [pod-template-hash]
