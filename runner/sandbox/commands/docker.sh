#!/bin/bash
# docker, for a job in a sandbox: the real client if it has been given a daemon, and otherwise podman inside the sandbox.
real=$(type -pa docker | grep -v '^/run/reviewos/' | head -n 1)
if [[ -n $real && ( -n $DOCKER_HOST || -n $DOCKER_CONTEXT || -S /var/run/docker.sock ) ]]; then exec "$real" "$@"; fi

other_way="For the machine's own docker, start the runner with --isolation host."
if [[ ! -e /run/reviewos/may-use-podman ]]; then
  echo "docker: an untrusted job, such as a fork's, cannot build or run containers in its steps." >&2
  exit 1
fi
if ! type podman > /dev/null 2>&1; then
  # Signing in to a registry, for one, needs no daemon.
  [[ -n $real ]] && "$real" "$@" && exit
  echo "docker: this job is in a sandbox, which has no socket of the machine's. Install podman on the runner, and docker" \
    "build and docker run will use it. $other_way" >&2
  exit 1
fi

# In podman the job's user is the container's root. A container that asks to be that user has to own the same files.
if [[ $1 =~ ^(run|create)$ && " $* " =~ \ (-u|--user)[\ =]?1001[\ :] ]]; then set -- "$1" --userns=keep-id "${@:2}"; fi

# With and without sudo, there is one store of images.
as_runner=()
((UID == 0)) && as_runner=(/run/reviewos/become --reuid=1001 --regid=1001 --init-groups)
HOME=/home/runner USER=runner XDG_RUNTIME_DIR=/run/user/1001 BUILDAH_FORMAT=docker PATH=/run/reviewos/bin:$PATH \
  "${as_runner[@]}" podman "$@"
status=$?
# 125 is podman's own failure, and not a container's.
if ((status == 125)) && [[ $1 =~ ^(build|buildx|compose|create|info|run)$ ]]; then
  echo "docker: in this job's sandbox, docker is podman. $other_way" >&2
fi
exit $status
