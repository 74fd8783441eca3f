#!/bin/sh
# Has the job trust more certificate authorities, beside those that it trusts already.
set -eu
case $REVIEWOS_PLUGIN_CERTIFICATES_PEM in
  *"-----BEGIN CERTIFICATE-----"*) ;;
  *) echo "::error::The parameter pem holds no certificate. Give it the text of a PEM file."; exit 1 ;;
esac

bundle=$(mktemp "$RUNNER_TEMP/certificates.XXXXXX")
for system in "${SSL_CERT_FILE:-}" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem; do
  if [ -f "$system" ]; then cat "$system" >> "$bundle"; break; fi
done
if [ -f "${NODE_EXTRA_CA_CERTS:-}" ]; then { echo; cat "$NODE_EXTRA_CA_CERTS"; } >> "$bundle"; fi
printf '\n%s\n' "$REVIEWOS_PLUGIN_CERTIFICATES_PEM" >> "$bundle"

for name in SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO; do
  echo "$name=$bundle" >> "$REVIEWOS_ENV"
done
