#!/usr/bin/env bash
# Runs the image, the manifests and the chart under a real kubelet.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install git iproute2
make --no-print-directory pod-test
