#!/usr/bin/env bash
# Packages a release into OUT, from a built host.
#
#   dist.sh repository CAPWASM OUT           OUT/clusterctl/infrastructure-capwasm/<version>/
#   dist.sh chart CAPWASM OUT                OUT/capwasm-<version>.tgz
#   dist.sh tarball CAPWASM OUT PLUGIN_DIR   OUT/capwasm-<version>-linux-<machine>.tar.gz
#   dist.sh install CAPWASM OUT PLUGIN_DIR   the tarball's files in OUT/lib/capwasm/, and the link OUT/bin/capwasm
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
usage="usage: $0 repository|chart|tarball|install CAPWASM OUT [PLUGIN_DIR]"
capwasm=${2:?$usage}
out=${3:?$usage}
version=$("$capwasm" --version | cut -d' ' -f2)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

repository() {
    local release=$out/clusterctl/infrastructure-capwasm/v$version major minor example name
    IFS=. read -r major minor _ <<<"$version"
    rm -rf "$release"
    mkdir -p "$release"
    cat >"$release/metadata.yaml" <<END
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries:
  - {major: $major, minor: $minor, contract: v1beta2}
END
    # No plugin's CRD, grant or role: clusterctl deletes and re-creates its components in an upgrade.
    "$capwasm" manifests --image "\${CAPWASM_IMAGE:=localhost/capwasm:v$version}" >"$release/infrastructure-components.yaml"
    # examples/proxmox/cluster.yaml is the flavor proxmox, and cluster-class.yaml beside it is proxmox-class.
    for example in "$root"/examples/*/cluster*.yaml; do
        name=$(basename "$example")
        cp "$example" "$release/cluster-template-$(basename "$(dirname "$example")")${name#cluster}"
    done
    echo "$release"
}

chart() {
    # Helm would warn of each link.
    cp --recursive --dereference "$root/deploy/chart" "$work/capwasm"
    "$root/scripts/with.sh" helm helm package "$work/capwasm" --destination "$out" >/dev/null
    ls "$out/capwasm-$version.tgz"
}

# stage DIRECTORY PLUGIN_DIR
stage() {
    local into=$1 plugin provider
    install -D "$capwasm" "$into/capwasm"
    for plugin in "$2"/*.wasm; do
        provider=$(basename "$plugin" .wasm)
        # `make up` runs this directory, so it may also hold a user's own plugins.
        [[ -f $root/plugins/$provider/grant.yaml ]] || continue
        install -D -m 644 "$plugin" "$into/plugins/$provider.wasm"
        install -D -m 644 "$root/plugins/$provider/grant.yaml" "$into/grants/$provider.yaml"
    done
    [[ -d $into/plugins ]] || { echo "error: $2 holds none of the bundled plugins" >&2 && exit 1; }
    cp --recursive --dereference "$root"/{CHANGELOG.md,README.md,deploy,docs,examples} "$into"
    install -D -m 644 -t "$into/wit" "$root"/wit/*.wit
    # The grants have moved, and a link into the source becomes its text and a path.
    find "$into/docs" -name '*.md' -exec sed -i -E \
        -e 's#\]\(((\.\./)+)plugins/([a-z0-9]+)/grant\.yaml\)#](\1grants/\3.yaml)#g' \
        -e 's#\[([^][]*)\]\((\.\./)+((host|tests)/[^)]*)\)#\1 (\3 in the source)#g' {} +
}

tarball() {
    local name
    name=capwasm-$version-linux-$(uname -m)
    stage "$work/$name" "$1"
    tar --create --gzip --owner=0 --group=0 --sort=name --file "$out/$name.tar.gz" --directory "$work" "$name"
    echo "$out/$name.tar.gz"
}

install_into_prefix() {
    local home=$out/lib/capwasm
    stage "$work/capwasm" "$1"
    mkdir -p "$home" "$out/bin"
    # A template that an earlier chart had would still be rendered. Plugins that the user has added stay.
    rm -rf "$home/deploy"
    cp --recursive --remove-destination "$work"/capwasm/* "$home"
    ln --symbolic --force ../lib/capwasm/capwasm "$out/bin/capwasm"
    echo "Installed capwasm $version as $out/bin/capwasm. Its plugins, chart and manual are in $home."
}

mkdir -p "$out"
case $1 in
repository) repository ;;
chart) chart ;;
tarball) tarball "${4:?$usage}" ;;
install) install_into_prefix "${4:?$usage}" ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
