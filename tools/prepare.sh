# shellcheck shell=bash
# Sourced by the scripts beside it: installs packages and sets up build folders.

# The comment that opens the calling script.
usage=$(sed -n '2,/^[^#]/{/^# shellcheck/d;s/^# \?//p}' "$0")

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# The store refuses files that a group may write.
umask 022
PATH=$PATH:/usr/sbin:/sbin

# usage_exit ARGUMENT: for an argument that the script does not take.
usage_exit() {
    case $1 in -h | --help) echo "$usage" && exit 0 ;; esac
    echo "$usage" >&2
    exit 2
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# install_packages NAME...: asks for root only if one is missing.
install_packages() {
    local name missing=() as_root=()

    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian: assuming that the equivalents of tools/packages.txt are there." >&2
        return
    fi
    for name; do
        is_installed "$name" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    # One unreachable source must not stop packages that come from another.
    "${as_root[@]}" apt-get -qq update || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        install --no-install-recommends "${missing[@]}" >/dev/null && return
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
}

# listed SECTION...: the packages under each "# SECTION" line of tools/packages.txt.
listed() {
    awk -v wanted=" $* " '/^#/ { on = index(wanted, " " $2 " "); next } on && NF' tools/packages.txt
}

install_listed() {
    local names

    mapfile -t names < <(listed "$@")
    install_packages "${names[@]}"
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output

    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# configure FOLDER [OPTION...]
configure() {
    local folder=$1

    shift
    if [[ -e $folder/build.ninja ]]; then
        quietly meson setup --reconfigure "$folder" "$@"
    else
        quietly meson setup "$folder" "$@"
    fi
}
