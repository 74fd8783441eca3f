#!/bin/sh
# Sends the test reports that the job has left. It never changes how the job ends: the steps have decided that.
set -fu
PATH=${REVIEWOS_CLI%/*}:$PATH
IFS='
'
suite=$REVIEWOS_PLUGIN_TEST_REPORTS_SUITE
# Unquoted, to split at line ends. reviewos expands the patterns.
reviewos tests report ${suite:+"--suite=$suite"} $REVIEWOS_PLUGIN_TEST_REPORTS_FILES || true
