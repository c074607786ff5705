# /data/bot is the bot folder with its releases, and /data/cache holds the exported models.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: botmux-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
