#!/usr/bin/env bash
# Checks the shipped alerts with Prometheus's own rule engine. conda-forge's package of it lacks promtool.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

package=$(mktemp -d)
trap 'rm -rf "$package"' EXIT
apt_unpack prometheus "$package"
promtool=$package/root/usr/bin/promtool

"$promtool" check rules deploy/monitoring/alerts.yaml
"$promtool" test rules tests/monitoring/alerts.yaml
