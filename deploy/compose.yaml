# The six services and their stores on one machine. docs/operations.md starts it. `new-secrets` writes its .env.
name: botmux

x-hardened: &hardened
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

x-service: &service
  <<: *hardened
  image: botmux
  # It is built here. Nobody else's image of this name may be taken for it.
  pull_policy: never
  entrypoint: [botmux, serve, /data/bot, --no-build, --host=0.0.0.0, --health-port=50052, --metrics-port=9090, --json-logs]
  volumes: ["data:/data:ro"]
  environment: &service-key
    BOTMUX_SERVICE_KEY: ${BOTMUX_SERVICE_KEY:?run deploy/new-secrets}
  healthcheck:
    # The port opens once the service has checked, loaded and warmed up its part.
    test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/50052"]
    interval: 5s
    start_period: 5m
  restart: unless-stopped
  stop_grace_period: 30s

x-database: &database
  BOTMUX_DATABASE_URL: ${BOTMUX_DATABASE_URL:?run deploy/new-secrets}
x-sessions: &sessions
  BOTMUX_SESSIONS_URL: ${BOTMUX_SESSIONS_URL:?run deploy/new-secrets}
x-admin-key: &admin-key
  BOTMUX_ADMIN_KEY: ${BOTMUX_ADMIN_KEY:?run deploy/new-secrets}
x-webhooks: &webhooks
  BOTMUX_WEBHOOK_SECRET: ${BOTMUX_WEBHOOK_SECRET:?run deploy/new-secrets}
x-after-stores: &after-stores
  postgres: {condition: service_healthy}
  valkey: {condition: service_healthy}

services:
  router:
    <<: *service
    command:
      - --only=router
      - --http-port=8051
      - --public-port=8052
      - --peer=faq=faq:50051
      - --peer=kg=kg:50051
      - --peer=task=task:50051
      - --peer=chitchat=chitchat:50051
      - --peer=reader=reader:50051
    # A promotion writes .botmux/current.
    volumes: ["data:/data"]
    environment:
      <<: [*service-key, *database, *sessions, *admin-key, *webhooks]
      BOTMUX_API_KEYS: ${BOTMUX_API_KEYS:?run deploy/new-secrets}
    # The variables that turn the widget and the connectors on.
    env_file: [{path: channels.env, required: false}]
    # There is no TLS here, so other machines come through a proxy that has it. Give the internet only 8052.
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8051:8051", "127.0.0.1:8052:8052"]
    depends_on: *after-stores

  faq:
    <<: *service
    command: [--only=faq]
    environment: {<<: [*service-key, *database]}
    depends_on: *after-stores

  kg:
    <<: *service
    command: [--only=kg]

  task:
    <<: *service
    command: [--only=task]
    environment: {<<: [*service-key, *webhooks]}

  chitchat:
    <<: *service
    command: [--only=chitchat]
    environment: {<<: [*service-key, *database]}
    depends_on: *after-stores

  reader:
    <<: *service
    command: [--only=reader]

  # Where an operator's commands run.
  admin:
    <<: *hardened
    image: botmux
    pull_policy: never
    entrypoint: [sleep, infinity]
    volumes: ["data:/data"]
    environment: {<<: [*database, *sessions, *admin-key]}
    restart: unless-stopped

  build:
    <<: *hardened
    image: botmux-build
    pull_policy: never
    profiles: [build]
    volumes: ["data:/data"]
    # The build takes in the live edits.
    environment: *database
    depends_on: *after-stores

  valkey:
    <<: *hardened
    image: valkey/valkey:9
    user: "999:999"
    command: [valkey-server, --appendonly, "yes", --requirepass, "${VALKEY_PASSWORD:?run deploy/new-secrets}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD}
    volumes: ["valkey:/data"]
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 5s
    restart: unless-stopped

  postgres:
    <<: *hardened
    image: postgres:17
    user: "999:999"
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777"]
    environment:
      POSTGRES_USER: botmux
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-secrets}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while the image makes its database, a server listens on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=botmux]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    command: [--config.file=/etc/botmux/compose.yaml, --storage.tsdb.path=/prometheus]
    volumes: ["./prometheus:/etc/botmux:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

volumes:
  data:
  valkey:
  postgres:
  prometheus:
