# Copy example.env to .env, then: docker compose up --detach --build. See docs/deploying.md.
name: footnotes

x-footnotes: &footnotes
  image: footnotes
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 45s # paid calls get 25 seconds to finish
  env_file:
    - path: .env
      required: false
  environment:
    # Each of these is empty, which is the same as unset, until its profile's secret is set.
    FOOTNOTES_SEARCH__SEARXNG_URL: ${FOOTNOTES_SEARCH__SEARXNG_URL:-${SEARXNG_SECRET:+http://searxng:8080}}
    FOOTNOTES_DATABASE_URL: ${FOOTNOTES_DATABASE_URL:-${POSTGRES_PASSWORD:+postgresql://footnotes@postgres/footnotes}}
    PGPASSWORD: ${POSTGRES_PASSWORD:-} # outside the URL, where any character may be in it
  volumes:
    - data:/data
  read_only: true
  tmpfs:
    - /tmp:size=1g
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    - seccomp=./seccomp.json
  mem_limit: 4g # the browser may take 2 GiB
  pids_limit: 1024
  depends_on:
    postgres:
      condition: service_healthy
      required: false
  logging: &logging
    driver: local # it rotates, which the default does not

services:
  gateway:
    <<: *footnotes
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    ports:
      - 127.0.0.1:8470:8470

  worker:
    <<: *footnotes
    profiles: [postgres]
    command: [worker]
    healthcheck:
      disable: true # it has no port; the gateway's metrics count the workers
    deploy:
      replicas: ${WORKERS:-2}

  postgres:
    profiles: [postgres]
    image: docker.io/library/postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: footnotes
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256m
    security_opt:
      - no-new-privileges:true
    healthcheck:
      # Over TCP, since the server that only sets the database up listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, footnotes]
      interval: 5s
      retries: 24
    logging: *logging

  searxng:
    profiles: [searxng]
    image: docker.io/searxng/searxng:${SEARXNG_VERSION:-latest}
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:-}
    volumes:
      - ./searxng/settings.yml:/etc/searxng/settings.yml:ro
    security_opt:
      - no-new-privileges:true
    logging: *logging

volumes:
  data:
  postgres:
