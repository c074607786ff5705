# For a Prometheus in the namespace "monitoring". A headless Service gives every ready pod, so it needs no API access.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: botmux
    dns_sd_configs:
      - type: A
        port: 9090
        names:
          - botmux-router.botmux.svc.cluster.local
          - botmux-faq.botmux.svc.cluster.local
          - botmux-kg.botmux.svc.cluster.local
          - botmux-task.botmux.svc.cluster.local
          - botmux-chitchat.botmux.svc.cluster.local
          - botmux-reader.botmux.svc.cluster.local
          - botmux-router-canary.botmux.svc.cluster.local
          - botmux-faq-canary.botmux.svc.cluster.local
          - botmux-kg-canary.botmux.svc.cluster.local
          - botmux-task-canary.botmux.svc.cluster.local
          - botmux-chitchat-canary.botmux.svc.cluster.local
          - botmux-reader-canary.botmux.svc.cluster.local
    relabel_configs:
      - {source_labels: [__meta_dns_name], regex: 'botmux-([^.]+)\..*', target_label: service}
