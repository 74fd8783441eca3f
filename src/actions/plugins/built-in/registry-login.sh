#!/bin/sh
# Signs the job's docker, podman, buildah and skopeo in to a registry, through a file that goes when the job does.
set -eu
registry=$REVIEWOS_PLUGIN_REGISTRY_LOGIN_REGISTRY
case $registry in
  "" | *[!A-Za-z0-9.:/_-]*) echo "::error::The parameter registry must be a host, such as ghcr.io."; exit 1 ;;
  docker.io) registry=https://index.docker.io/v1/ ;;
esac
if [ -z "$REVIEWOS_PLUGIN_REGISTRY_LOGIN_PASSWORD" ]; then
  if [ "$REVIEWOS_TRUSTED" = false ]; then echo "An untrusted job has no secrets, so it is not signed in."; exit 0; fi
  echo "::error::The job does not have the secret that the parameter password names."
  exit 1
fi

auth=$(printf '%s:%s' "$REVIEWOS_PLUGIN_REGISTRY_LOGIN_USERNAME" "$REVIEWOS_PLUGIN_REGISTRY_LOGIN_PASSWORD" | base64 | tr -d '\n')
echo "::add-mask::$auth"

# The plugin may be used once for each of several registries.
umask 077
folder=$RUNNER_TEMP/registry-login
mkdir -p "$folder"
printf '"%s":{"auth":"%s"}\n' "$registry" "$auth" >> "$folder/entries"
printf '{"auths":{%s}}\n' "$(paste -s -d , "$folder/entries")" > "$folder/config.json"
printf 'DOCKER_CONFIG=%s\nREGISTRY_AUTH_FILE=%s\n' "$folder" "$folder/config.json" >> "$REVIEWOS_ENV"
echo "The job has credentials for $REVIEWOS_PLUGIN_REGISTRY_LOGIN_REGISTRY"
