# Its key comes from SEARXNG_SECRET. No port is published, so only the other containers reach it.
use_default_settings: true
server:
  limiter: false # it would allow four JSON queries an hour
  public_instance: false
search:
  formats: [html, json]
