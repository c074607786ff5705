# Prometheus's settings in ../compose.yaml. Docker's DNS gives every replica of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: botmux
    dns_sd_configs:
      - {names: [router, faq, kg, task, chitchat, reader], type: A, port: 9090}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
