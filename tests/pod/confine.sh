#!/usr/bin/env bash
# Runs a command as root of a machine of its own: new mount, network, PID, IPC, UTS and cgroup namespaces, below the
# caller's cgroups. No route leads out, and when the command ends, the kernel ends all that it started.
#
#   confine.sh --check      says what this machine lacks for that
#   confine.sh COMMAND...
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
# The same as NODE in node.rs.
address=192.0.2.1

check() {
    local missing=()
    ((EUID == 0)) || missing+=("Root, for the kubelet and containerd.")
    command -v ip >/dev/null || missing+=("ip. On Debian: apt-get install iproute2")
    [[ -d /sys/fs/cgroup/memory ]] ||
        missing+=("Version 1 of cgroups. Use a virtual machine that boots with systemd.unified_cgroup_hierarchy=0.")
    ((${#missing[@]})) || return 0
    printf '%s\n' "error: the pod test needs this:" "${missing[@]/#/       - }" >&2
    exit 1
}

# Prints the controllers and the path of each version 1 cgroup that this process is in.
hierarchies() { awk -F: '$2 { print $2, $3 }' /proc/self/cgroup; }

outside() {
    local controllers path parent
    groups=()
    trap 'remove_groups 2>/dev/null || { sleep 2 && remove_groups; }' EXIT
    while read -r controllers path; do
        parent=/sys/fs/cgroup/${controllers#name=}$path
        mkdir "$parent/capwasm-$$"
        groups+=("$parent/capwasm-$$")
        [[ $controllers != cpuset ]] || cp "$parent"/cpuset.{cpus,mems} "$parent/capwasm-$$"
    done < <(hierarchies)

    # Installing takes the network.
    local tools
    tools=$("$root/scripts/tools.sh" node)
    export CAPWASM_LOG_DIR TMPDIR=/var/tmp
    CAPWASM_LOG_DIR=$(cd "$root" && realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/logs/pod")
    rm -rf "$CAPWASM_LOG_DIR"
    mkdir -p "$CAPWASM_LOG_DIR/pods"
    (
        for group in "${groups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
        exec unshare --mount --net --pid --ipc --uts --cgroup --fork --kill-child --mount-proc "$0" --inside "$tools" "$@"
    )
}

remove_groups() {
    local group
    for group in "${groups[@]}"; do
        [[ ! -d $group ]] || find "$group" -depth -type d -exec rmdir {} + || return
    done
}

# cover FILE TEXT
cover() {
    local file
    file=$(mktemp)
    echo "$2" >"$file"
    chmod a+r "$file"
    mount --no-mtab --bind "$file" "$1"
}

# inside TOOLS COMMAND...
inside() {
    local tools=$1 directory controllers
    (($$ == 1)) || { echo "error: --inside is for this script's own use" >&2 && exit 2; }
    for directory in /var/{cache,lib,log,tmp}; do
        mount --no-mtab --types tmpfs tmpfs "$directory"
    done
    # buildah starts itself again with an empty environment, so a variable would not find its libraries.
    ldconfig -X -C /var/cache/libraries "$tools"/../lib/*-linux-gnu
    mount --no-mtab --bind /var/cache/libraries /etc/ld.so.cache
    # Before /run, into which it may be a link.
    cover /etc/resolv.conf "nameserver $address"
    mount --no-mtab --types tmpfs tmpfs /run
    mount --no-mtab --types sysfs --read-only sysfs /sys
    mount --no-mtab --types tmpfs tmpfs /sys/fs/cgroup
    while read -r controllers _; do
        directory=/sys/fs/cgroup/${controllers#name=}
        mkdir "$directory"
        mount --no-mtab --types cgroup --options "${controllers/#name=/none,name=}" cgroup "$directory"
    done < <(hierarchies)

    # Only the sysctls under net belong to a namespace. The kubelet insists on three others, and gets them from files.
    mount --no-mtab --bind /proc/sys/net /proc/sys/net
    mount --no-mtab --rbind /proc/sys /proc/sys
    mount --no-mtab --options remount,bind,ro /proc/sys
    cover /proc/sys/vm/overcommit_memory 1
    cover /proc/sys/kernel/panic 10
    cover /proc/sys/kernel/panic_on_oops 1
    mount --no-mtab --make-rshared /

    hostname node
    ip link set lo up
    # The same as SERVERS in network.rs.
    ip address add 203.0.113.1/32 dev lo
    ip link add pods up type bridge
    ip address add $address/24 dev pods
    # For the addresses of Services, which kube-proxy translates.
    ip route add 10.96.0.0/16 dev pods
    unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
    # Not exec: the first process has to collect the orphans.
    PATH=$tools:$tools/../sbin:$PATH CAPWASM_CONFINED=1 "${@:2}"
}

case ${1:?usage: $0 --check|COMMAND...} in
--check) check ;;
--inside) inside "${@:2}" ;;
*)
    check
    outside "$@"
    ;;
esac
