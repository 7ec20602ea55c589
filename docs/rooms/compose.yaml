# Two copies of a game behind a proxy, with Valkey. docs/rooms.md has the commands.

x-game: &game
  image: busybox:1.37
  user: nobody
  volumes: ["./game:/game:ro"]
  command: [/game, --addr, "0.0.0.0:8900", --redis, "redis://valkey:6379", --no-browser]
  environment:
    GAMEBOOK_SHARE_URL: http://localhost:8900/
  depends_on:
    valkey: { condition: service_healthy }
  restart: unless-stopped

services:
  one: *game
  two: *game

  proxy:
    image: caddy:2.11-alpine
    configs: [{ source: caddyfile, target: /etc/caddy/Caddyfile }]
    ports: ["127.0.0.1:8900:8900"]
    restart: unless-stopped

  valkey:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: ["rooms:/data"]
    healthcheck: { test: [CMD, valkey-cli, ping], interval: 2s }
    restart: unless-stopped

configs:
  caddyfile:
    content: |
      :8900 {
        reverse_proxy one:8900 two:8900 {
          lb_try_duration 3s
          fail_duration 5s
          health_uri /healthz
          health_interval 500ms
          health_timeout 1s
        }
      }

volumes:
  rooms:
