#!/bin/sh
# Sends the job's requests through a proxy, except those for the server and for loopback.
set -eu
server=${REVIEWOS_SERVER_URL#*://}
bypass=$(printf '%s\n' localhost 127.0.0.1 "${server%:*}" "$REVIEWOS_PLUGIN_PROXY_BYPASS" | grep . | tr '\n' ,)

# Programs disagree about which case they read.
{
  for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do printf '%s=%s\n' "$name" "$REVIEWOS_PLUGIN_PROXY_URL"; done
  for name in no_proxy NO_PROXY; do printf '%s=%s\n' "$name" "${bypass%,}"; done
} >> "$REVIEWOS_ENV"
