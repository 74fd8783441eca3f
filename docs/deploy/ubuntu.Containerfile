# A stand-in for GitHub's ubuntu-latest: sudo, apt, a compiler and the usual small tools, without the preinstalled SDKs.
#   podman build -t localhost/reviewos-ubuntu -f ubuntu.Containerfile .
FROM docker.io/library/ubuntu:24.04

ENV DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8 ImageOS=ubuntu24

# The package lists stay, and apt assumes yes, because workflows written for GitHub rely on both.
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    build-essential ca-certificates cmake curl file gh git git-lfs gnupg jq lsb-release openssh-client pkg-config \
    python-is-python3 python3 python3-pip python3-venv rsync software-properties-common sudo tzdata unzip wget \
    xz-utils zip zstd \
  && echo 'APT::Get::Assume-Yes "true";' > /etc/apt/apt.conf.d/90assume-yes \
  && printf '[global]\nbreak-system-packages = true\n' > /etc/pip.conf \
  && useradd --create-home --uid 1001 --shell /bin/bash runner \
  && echo 'runner ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/runner

USER runner
