apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: botmux
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: botmux}
  minReplicas: 1
  maxReplicas: 2
  metrics:
    # Not a share of the request: what fills up is the one core that a process's event loop can use.
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 500m}
  behavior:
    # Loading a release is a burst of CPU that more pods would not help with.
    scaleUp: {stabilizationWindowSeconds: 60}
