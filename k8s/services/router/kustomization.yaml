apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../service]
nameSuffix: -router
labels:
  - includeSelectors: true
    pairs: {app.kubernetes.io/component: router}
components: [../../components/database, ../../components/webhooks]
patches:
  - target: {kind: Deployment}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--http-port=8051"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--peer=faq=botmux-faq:50051"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--peer=kg=botmux-kg:50051"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--peer=task=botmux-task:50051"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--peer=chitchat=botmux-chitchat:50051"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--peer=reader=botmux-reader:50051"}
      - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: http, containerPort: 8051}}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BOTMUX_API_KEYS, valueFrom: {secretKeyRef: {name: botmux, key: BOTMUX_API_KEYS}}}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BOTMUX_ADMIN_KEY, valueFrom: {secretKeyRef: {name: botmux, key: BOTMUX_ADMIN_KEY}}}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BOTMUX_SESSIONS_URL, valueFrom: {secretKeyRef: {name: botmux, key: BOTMUX_SESSIONS_URL}}}
      # A promotion writes .botmux/current.
      - {op: test, path: /spec/template/spec/containers/0/volumeMounts/0/name, value: data}
      - {op: remove, path: /spec/template/spec/containers/0/volumeMounts/0/readOnly}
  - target: {kind: Service}
    patch: |-
      - {op: add, path: /spec/ports/-, value: {name: http, port: 8051, targetPort: http}}
  - target: {kind: NetworkPolicy}
    patch: |-
      - op: add
        path: /spec/ingress/-
        value:
          from:
            - namespaceSelector:
                matchLabels: {botmux/client: "true"}
            - podSelector:
                matchExpressions:
                  - {key: app.kubernetes.io/component, operator: In, values: [admin]}
          ports: [{port: 50051}, {port: 8051}]
      # The bots, and any canary
      - {op: add, path: /spec/egress/-, value: {to: [{podSelector: {}}], ports: [{port: 50051}]}}
      # Valkey
      - {op: add, path: /spec/egress/-, value: {ports: [{port: 6379}]}}
