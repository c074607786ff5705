apiVersion: v1
kind: Service
metadata:
  name: botmux
spec:
  # Headless: a caller sees every pod and balances each call. A cluster IP would tie its one connection to one pod.
  clusterIP: None
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
