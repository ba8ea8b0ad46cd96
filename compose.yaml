# Waypost on PostgreSQL, on this machine's loopback:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --detach && docker compose logs waypost
services:
  waypost:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:4310:4310
    environment:
      DATABASE_URL: postgres://waypost:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/waypost
      WAYPOST_PUBLIC_URL: ${WAYPOST_PUBLIC_URL:-http://localhost:4310}
      # The rest are passed on if they are set in .env or in the shell.
      WAYPOST_TRUSTED_PROXIES:
      WAYPOST_METRICS_TOKEN:
      WAYPOST_LOG_LEVEL:
      WAYPOST_RATE_LIMIT:
      WAYPOST_MAX_BLOB_BYTES:
      WAYPOST_SHUTDOWN_SECONDS:
      WAYPOST_ALLOW_PRIVATE_WEBHOOKS:
      # Without an object store blobs are kept in the volume below.
      WAYPOST_STORAGE_URL:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_REGION:
      WAYPOST_OIDC_ISSUER:
      WAYPOST_OIDC_CLIENT_ID:
      WAYPOST_OIDC_CLIENT_SECRET:
      WAYPOST_OIDC_NAME:
      WAYPOST_OIDC_AUTH_METHOD:
      HTTPS_PROXY:
      HTTP_PROXY:
      NO_PROXY:
      https_proxy:
      http_proxy:
      no_proxy:
    volumes:
      - waypost:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: waypost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, waypost]
      interval: 5s
      retries: 12

volumes:
  waypost:
  postgres:
