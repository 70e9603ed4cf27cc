# Merge this into your own configuration. List every gateway; workers have no port.
rule_files:
  - alerts.yml

scrape_configs:
  - job_name: footnotes
    scrape_interval: 30s
    authorization:
      credentials_file: /etc/prometheus/footnotes-token
    static_configs:
      - targets: ["127.0.0.1:8470"]
