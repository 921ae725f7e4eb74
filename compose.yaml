x-seesay: &seesay
  build: .
  init: true
  stop_grace_period: 30s
  restart: unless-stopped
  environment:
    REDIS_URL: redis://redis:6379
    SEESAY_HOSTS: web
    SEESAY_STUDY: "on"
  depends_on: [redis]

services:
  # It has no published port and saves nothing, since it holds people's photos.
  redis:
    image: redis:8-alpine
    command: [redis-server, --save, "", --appendonly, "no", --slowlog-max-len, "0", --crash-log-enabled, "no",
              --maxmemory, "1450000000", --maxmemory-policy, noeviction]
    restart: unless-stopped

  web:
    <<: *seesay
    ports: ["127.0.0.1:8000:8000"]
    # It keeps the access code, which `docker compose exec web seesay code` prints.
    volumes: ["home:/home/seesay/.local/share/seesay"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 10m

  glance:
    <<: *seesay
    command: [seesay, worker, glance]
    volumes: ["models:/home/seesay/.cache"]
    # For CUDA, install NVIDIA's container toolkit and add:
    # gpus: all

  study:
    <<: *seesay
    command: [seesay, worker, study]
    volumes: ["models:/home/seesay/.cache"]

volumes:
  home:
  models:
