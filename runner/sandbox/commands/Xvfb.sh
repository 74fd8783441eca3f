#!/bin/bash
# Xvfb, for a job in a sandbox. Its abstract socket would belong to the machine's network, where another job's display of
# the same number would find it. The one in /tmp is the job's own.
exec /usr/bin/Xvfb "$@" -nolisten local
