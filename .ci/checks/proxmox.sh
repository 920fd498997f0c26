#!/usr/bin/env bash
# Holds the Proxmox provider and its simulator to upstream's CRDs and template, to Proxmox's API schema, and to
# independent readers: proxmoxer, libarchive, blkid and cloud-init's schema.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install libarchive-tools
pip_install proxmoxer==2.2.0 requests==2.32.5 PyYAML==6.0.5

python3 ../shared/check-crds proxmox

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# From here on, each simulator writes every request and upload into this directory.
export SIM_PROXMOX_RECORD=$scratch/record
mkdir "$SIM_PROXMOX_RECORD"
cargo_test upstream proxmox::
target=${CARGO_TARGET_DIR:-target}
"${CAPWASM_BIN:-$target/debug/capwasm}" plugin test "$target/plugins/proxmox.wasm" plugins/proxmox/scenarios --only steps \
    --cache-dir "$target/compile-cache"
python3 .ci/checks/proxmox_client.py "$target/simulators/sim-proxmox"
python3 .ci/checks/proxmox_requests.py "$SIM_PROXMOX_RECORD" ../shared/reference/proxmox/api/pve-api.json create
with_cloud_init .ci/checks/proxmox_seeds.py "$SIM_PROXMOX_RECORD"
