# Two web processes, PostgreSQL and a Dask cluster. docs/hosting.md says how to run it.
x-oddsmith: &oddsmith
  build: .
  restart: unless-stopped
  init: true

services:
  web:
    <<: *oddsmith
    deploy: { replicas: 2 }
    ports: ["127.0.0.1:8001-8002:8000"] # for the reverse proxy on this machine
    environment:
      ODDSMITH_PUBLIC_URL: ${ODDSMITH_PUBLIC_URL:?Set it to the address that users will open}
      ODDSMITH_DATABASE_URL: postgresql://oddsmith:${POSTGRES_PASSWORD:?Choose one of letters and digits}@database/oddsmith
      ODDSMITH_DASK_SCHEDULER: tcp://scheduler:8786
      ODDSMITH_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16 # Docker's gateway is in one of these
      ODDSMITH_LOG_REQUESTS: "true"
    stop_grace_period: 30s
    networks: [default, storage, cluster]
    depends_on:
      database: { condition: service_healthy }
      scheduler: { condition: service_started }

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: oddsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    # A statement that fails would be logged with its ids.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [storage]
    healthcheck: { test: [CMD, pg_isready, -h, localhost, -U, oddsmith], interval: 5s }

  scheduler:
    <<: *oddsmith
    command: [dask, scheduler, --no-dashboard]
    environment: { DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL: 30s }
    networks: [cluster]
    healthcheck: { disable: true }

  worker:
    <<: *oddsmith
    deploy: { replicas: 2 }
    command: [dask, worker, "tcp://scheduler:8786", --nworkers, "1", --nthreads, "2", --no-dashboard]
    networks: [cluster]
    healthcheck: { disable: true }

networks:
  storage: { internal: true }
  cluster: { internal: true } # whoever reaches the scheduler can run any code

volumes:
  database:
