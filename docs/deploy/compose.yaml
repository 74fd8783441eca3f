# Put this, the Containerfile and the binary in one folder.
services:
  reviewos:
    image: localhost/reviewos
    build:
      context: .
      dockerfile: Containerfile
      args:
        BASE: ${BASE:-docker.io/library/debian:stable-slim}
    environment:
      # The address that people and runners use. Links are made from it.
      REVIEWOS_URL: ${PUBLIC_URL:-http://localhost:3000}
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    # git's helpers can outlive git, and something has to collect them.
    init: true
    # The server gives pushes and uploads 30 seconds to finish.
    stop_grace_period: 45s
    restart: unless-stopped

volumes:
  data:
