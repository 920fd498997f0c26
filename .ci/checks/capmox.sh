#!/usr/bin/env bash
# Holds the provider capmox to upstream's CRDs and templates, to Proxmox's API schema, and to cloud-init's own parsers.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install libarchive-tools
pip_install PyYAML==6.0.5

python3 ../shared/check-crds capmox

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# From here on, the simulator writes every request and upload into this directory.
export SIM_PROXMOX_RECORD=$scratch
cargo_test upstream capmox::
python3 .ci/checks/proxmox_requests.py "$scratch" ../shared/reference/proxmox/api/pve-api.json exec
with_cloud_init .ci/checks/capmox_seeds.py "$scratch"
