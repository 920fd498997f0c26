#!/usr/bin/env bash
# Runs go in $CAPWASM_GO_MODULE, or else in tests/simulators. Every build has the same flags, so that all share Go's cache.
set -euo pipefail
scripts=$(dirname "$0")

# Kubernetes' libraries are most of etcd's and Cluster API's build, and compile a quarter faster without inlining.
flags=(-gcflags=all=-dwarf=false "'-gcflags=k8s.io/...=-dwarf=false -l'" "'-gcflags=sigs.k8s.io/...=-dwarf=false -l'" -ldflags=-w)
GOFLAGS="$("$scripts/with.sh" go go env GOFLAGS) ${flags[*]}"
export GOFLAGS CGO_ENABLED=0 GOGC=${GOGC:-400}
exec "$scripts/with.sh" go go -C "$scripts/../${CAPWASM_GO_MODULE:-tests/simulators}" "$@"
