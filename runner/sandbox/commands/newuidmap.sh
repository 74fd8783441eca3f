#!/bin/bash
# newuidmap and newgidmap, which podman needs. The machine's are setuid to a root that means nothing in a sandbox.
kind=${0##*/new}
map=/proc/$1/${kind%map}_map
shift
# The kernel takes a map in one write.
printf '%s %s %s\n' "$@" | /run/reviewos/become --reuid=0 dd "of=$map" bs=4096 iflag=fullblock status=none
