#!/usr/bin/env bash
# Prints the directory that holds a set of tools, installing it first if it is missing. Progress goes to stderr.
#
#   rust          cargo, with the wasm32-unknown-unknown target
#   go            a Go that can build tests/simulators
#   kube          kube-apiserver, kube-controller-manager, kubectl
#   cluster-api   etcd, clusterctl and Cluster API's three managers; their manifests are in ../manifests
#   controllers   baremetal-operator and the two address managers, in one program; their manifests are in ../manifests
#   shipping      cosign and oras
#   helm          helm
#   node          Debian's containerd, runc, CNI plugins, nftables, buildah and registry, unpacked below ../..
#   lint-shell    shellcheck
#   python        a virtual environment with ruff, mypy and componentize-py
#
# `tools.sh check` installs nothing. It names all that the machine lacks in order to install the first five.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cache=${CAPWASM_CACHE:-$HOME/.cache/capwasm}
module=$root/tests/simulators

rust_minimum=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
rust_packages=(rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0)
go_packages=(go-nocgo=1.26)
kube_packages=(kubernetes-server=1.34.3 kubernetes-client=1.34.3)
python_packages=(ruff==0.17.8 mypy==2.5.0 "$(grep ^componentize-py== "$root/host/authoring/templates/python/requirements.txt")")
node_packages=(containerd runc containernetworking-plugins nftables buildah docker-registry)
wasm=wasm32-unknown-unknown
get_micromamba="Put it on PATH, from https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
get_cc="On Debian or Ubuntu: apt-get install build-essential"

say() { echo "==> $*" >&2; }

has() { command -v "$1" >/dev/null; }

fail() {
    printf 'error: %s\n' "$1" >&2
    printf '       %s\n' "${@:2}" >&2
    exit 1
}

# Holds a lock on one directory of the cache until this script ends.
lock() {
    mkdir -p "$cache"
    exec 9>"$cache/$1.lock"
    flock --nonblock 9 || { say "Waiting for another process to install $1" && flock 9; }
}

# conda_has DIRECTORY NAME=VERSION...
conda_has() {
    local package
    for package in "${@:2}"; do
        compgen -G "$cache/$1/conda-meta/${package/=/-}[.-]*.json" >/dev/null || return 1
    done
}

# conda_install DIRECTORY NAME=VERSION...
conda_install() {
    conda_has "$@" || lock "$1"
    if ! conda_has "$@"; then
        has micromamba || fail "micromamba is needed to install ${*:2}." "$get_micromamba"
        say "Installing ${*:2} from conda-forge into $cache/$1"
        rm -rf "${cache:?}/$1"
        micromamba create --yes --prefix "$cache/$1" --override-channels --channel conda-forge "${@:2}" >&2
    fi
    echo "$cache/$1/bin"
}

rust_is_recent() {
    local version
    has cargo && version=$(rustc --version 2>/dev/null | cut -d' ' -f2) &&
        printf '%s\n' "$rust_minimum" "$version" | sort --version-sort --check=quiet
}

rust_has_wasm() { [[ -d $(rustc --print target-libdir --target $wasm) ]]; }

rustup_adds_wasm() {
    # Once conda-forge's Rust is there, rustup has failed before, and switching would rebuild everything.
    has rustup && ! conda_has rust "${rust_packages[@]}" || return 1
    say "Adding the $wasm target with rustup"
    rustup target add $wasm >&2 && rust_has_wasm
}

rust() {
    has cc || fail "a C compiler is needed." "$get_cc"
    if rust_is_recent && { rust_has_wasm || rustup_adds_wasm; }; then
        dirname "$(command -v cargo)"
    else
        conda_install rust "${rust_packages[@]}"
    fi
}

go_is_recent() { go -C "$module" list -m >/dev/null 2>&1; }

golang() {
    if go_is_recent; then
        dirname "$(command -v go)"
    else
        conda_install go "${go_packages[@]}"
    fi
}

lint_shell() {
    if has shellcheck; then
        dirname "$(command -v shellcheck)"
    else
        conda_install shellcheck shellcheck=0.10.0
    fi
}

python_interpreter() {
    # Debian's has no ensurepip, and so no venv, without a further package.
    if python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        dirname "$(command -v python3)"
    else
        conda_install python-interpreter python=3.13
    fi
}

python_environment() {
    local home=$cache/python interpreter
    lock python
    if [[ $(cat "$home/installed" 2>/dev/null) != "${python_packages[*]}" ]]; then
        interpreter=$(set -e && python_interpreter)
        say "Installing ${python_packages[*]} into $home"
        "$interpreter/python3" -m venv "$home" >&2
        "$home/bin/pip" install --quiet --disable-pip-version-check "${python_packages[@]}" >&2
        echo "${python_packages[*]}" >"$home/installed"
    fi
    echo "$home/bin"
}

pinned() { awk -v module="$1" '$1 == module { print $2; exit }' "$module/go.mod"; }

# build_once DIRECTORY FUNCTION
build_once() {
    [[ -d $cache/$1 ]] || lock "$1"
    if [[ ! -d $cache/$1 ]]; then
        "$2" "$cache/$1.partial"
        mv "$cache/$1.partial" "$cache/$1"
    fi
    echo "$cache/$1/bin"
}

build_cluster_api() {
    local into=$1 go=$root/scripts/go.sh built=0 kubectl source manager
    kubectl=$("$0" kube)/kubectl
    build() {
        say "Building $1 ($((built += 1))/5)"
        "$go" build -o "$into/bin/$1" "$2" >&2
    }
    say "Building etcd and Cluster API into $cache. This happens once, and takes some minutes"
    mkdir -p "$into/bin" "$into/manifests"
    build etcd go.etcd.io/etcd/server/v3
    build clusterctl sigs.k8s.io/cluster-api/cmd/clusterctl
    source=$("$go" list -m -f '{{.Dir}}' sigs.k8s.io/cluster-api)
    for manager in core bootstrap/kubeadm controlplane/kubeadm; do
        build "capi-${manager%/*}" "sigs.k8s.io/cluster-api/$manager"
        # As JSON, which an unoptimised test reads far faster than YAML. The label is what `clusterctl move` looks for.
        "$kubectl" label --local --output json clusterctl.cluster.x-k8s.io= \
            --filename "$source/$manager/config/crd/bases" --filename "$source/$manager/config/webhook/manifests.yaml" \
            >"$into/manifests/capi-${manager%/*}.json"
    done
}

cluster_api() {
    build_once "cluster-api-$(pinned sigs.k8s.io/cluster-api)-etcd-$(pinned go.etcd.io/etcd/server/v3)" build_cluster_api
}

build_controllers() {
    local into=$1 go=$root/scripts/go.sh kubectl
    kubectl=$("$0" kube)/kubectl
    # manifests NAME MODULE PATH...
    manifests() {
        local source files=("${@:3}")
        source=$("$go" list -m -f '{{.Dir}}' "$2")
        "$kubectl" label --local --output json "app.kubernetes.io/name=$1" "${files[@]/#/--filename=$source/}" \
            >"$into/manifests/$1.json"
    }
    say "Building baremetal-operator and the address managers into $cache"
    mkdir -p "$into/bin" "$into/manifests"
    "$go" build -o "$into/bin/controllers" capwasm.example/controllers >&2
    manifests baremetal-operator github.com/metal3-io/baremetal-operator config/base/{crds/bases,webhook/manifests.yaml}
    manifests ip-address-manager github.com/metal3-io/ip-address-manager config/{crd/bases,webhook/manifests.yaml}
    manifests in-cluster-ipam sigs.k8s.io/cluster-api-ipam-provider-in-cluster config/crd/bases
}

# Part of that program is ours, so its sources name the directory.
controllers() {
    local sum
    sum=$(cat "$module/go.mod" "$root"/tests/controllers/{,*/}*.go | cksum)
    build_once "controllers-${sum%% *}" build_controllers
}

# Unpacked and not installed, so that no service is enabled. What the machine has already is left out.
build_node() {
    local into=$1 missing archive
    local apt=(apt-get -qq -o "Dir::State::lists=$into/apt/lists" -o "Dir::Cache=$into/apt" -o APT::Sandbox::User=root)
    has apt-get || fail "a pod's tools come from Debian's packages, and this machine has no apt-get." "Use Debian 12."
    say "Unpacking ${node_packages[*]} into $cache"
    rm -rf "$into"
    mkdir -p "$into"/apt/{lists,archives}/partial
    "${apt[@]}" update >&2
    missing=$("${apt[@]}" install --simulate --reinstall --no-install-recommends "${node_packages[@]}")
    awk '$1 == "Inst" { print $2 }' <<<"$missing" | (cd "$into/apt" && xargs "${apt[@]}" download >&2)
    for archive in "$into"/apt/*.deb; do
        dpkg-deb --extract "$archive" "$into"
    done
    rm -r "${into:?}/apt"
}

node() {
    local sum
    sum=$(cat /etc/os-release - <<<"${node_packages[*]}" | cksum)
    build_once "node-${sum%% *}" build_node >/dev/null
    echo "$cache/node-${sum%% *}/usr/bin"
}

check() {
    local missing=() from_conda=() provider providers=${CAPWASM_PROVIDERS:-}
    has cc || missing+=("A C compiler. $get_cc")
    has flock || missing+=("flock. On Debian or Ubuntu: apt-get install util-linux")
    has awk || missing+=("awk. On Debian or Ubuntu: apt-get install mawk")
    { rust_is_recent && { rust_has_wasm || has rustup; }; } || conda_has rust "${rust_packages[@]}" || from_conda+=(Rust)
    go_is_recent || conda_has go "${go_packages[@]}" || from_conda+=(Go)
    conda_has kube "${kube_packages[@]}" || from_conda+=(Kubernetes)
    if ((${#from_conda[@]})) && ! has micromamba; then
        missing+=("micromamba, to install these tools: ${from_conda[*]}. $get_micromamba")
    fi
    { mkdir -p "$cache" 2>/dev/null && [[ -w $cache ]]; } ||
        missing+=("The right to write in $cache. CAPWASM_CACHE names another place for the tools.")
    cd "$root"
    [[ -z ${CAPWASM_BIN:-} || -x $CAPWASM_BIN ]] || missing+=("The program $CAPWASM_BIN, which CAPWASM_BIN names.")
    [[ -z ${CAPWASM_PLUGIN_DIR:-} || -d $CAPWASM_PLUGIN_DIR ]] ||
        missing+=("The directory $CAPWASM_PLUGIN_DIR, which CAPWASM_PLUGIN_DIR names.")
    for provider in ${providers//,/ }; do
        [[ -f plugins/$provider/grant.yaml ]] || missing+=("The provider plugins/$provider, which CAPWASM_PROVIDERS names.")
    done
    ((${#missing[@]} == 0)) || fail "nothing was built, because this is missing:" "${missing[@]/#/- }"
}

[[ $(uname) == Linux ]] || fail "capwasm's build and testbed need Linux." "Use a virtual machine or a container."
[[ $cache == /* ]] || fail "CAPWASM_CACHE is not an absolute path:" "$cache"

case ${1:-} in
check) check ;;
rust) rust ;;
go) golang ;;
kube) conda_install kube "${kube_packages[@]}" ;;
cluster-api) cluster_api ;;
controllers) controllers ;;
shipping) conda_install shipping cosign=3.0.4 oras=1.2.3 ;;
helm) conda_install helm kubernetes-helm=4.2.0 ;;
node) node ;;
lint-shell) lint_shell ;;
python) python_environment ;;
*) fail "no such set of tools: '${1:-}'" "usage: $0 check|rust|go|kube|cluster-api|controllers|shipping|helm|node|lint-shell|python" ;;
esac
