# PixelProof for a team. docs/deployment.md has the steps. Only the proxy publishes ports.
name: pixelproof

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # which rotates

x-pixelproof: &pixelproof
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    DATABASE_URL: postgres://pixelproof:${POSTGRES_PASSWORD:?set it in .env}@postgres/pixelproof
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    PIXELPROOF_SECRET_KEY: ${PIXELPROOF_SECRET_KEY:?set it in .env}
    PIXELPROOF_URL: https://${PIXELPROOF_DOMAIN:?set it in .env}
    PIXELPROOF_PROXIES: "1"
    PIXELPROOF_LOG_FORMAT: json
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  proxy:
    <<: *service
    image: caddy:2
    environment:
      PIXELPROOF_DOMAIN: ${PIXELPROOF_DOMAIN:?set it in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [web]

  web:
    <<: *pixelproof
    command: [serve, --no-worker, --host, 0.0.0.0, --processes, "4"]
    volumes: ["web:/data", "store:/store"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://localhost:8000/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *pixelproof
    command: [worker]
    stop_grace_period: 10m # it waits for calls to models that are under way
    cpu_shares: 128 # of the usual 1024, so that a replay yields to reviewers
    volumes: ["store:/store"]
    deploy:
      replicas: 2

  postgres:
    <<: *service
    image: postgres:15
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: pixelproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pixelproof]
      interval: 5s
      start_period: 60s

  # It saves nothing: the database holds every job, and lost messages are sent again.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]

volumes:
  certificates:
  database:
  store:
  web:
