# shellcheck shell=bash
# Installs the Debian or Ubuntu packages that the packages.txt files list. For scripts to source.

# listed_packages FILE...
listed_packages() {
    sed 's/#.*//' "$@" | tr -s '[:space:]' '\n' | sed '/^$/d' | sort -u
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# install_packages FILE...
# Fails, saying what is left to do by hand, if a package may still be missing.
install_packages() {
    local package packages missing=() as_root=()
    mapfile -t packages < <(listed_packages "$@")

    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This system has no apt. Install what Debian calls: ${packages[*]}" >&2
        return 1
    fi
    for package in "${packages[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]} == 0)); then
        return 0
    fi

    echo "Installing missing packages: ${missing[*]}"
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    if ((EUID == 0)) || { command -v sudo >/dev/null && sudo true; }; then
        local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
            apt-get -qq -o DPkg::Lock::Timeout=120)
        # One broken source fails the update, though the others may have all that is needed.
        "${apt[@]}" update </dev/null || true
        if "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null; then
            return 0
        fi
        echo "apt-get could not install them." >&2
    else
        echo "That needs root or a working sudo." >&2
    fi
    echo "Run as root: apt-get install ${missing[*]}" >&2
    return 1
}

# install_packages_under FOLDER...
# The same, for every packages.txt in and below the folders.
install_packages_under() {
    local lists
    mapfile -t lists < <(find "$@" -name packages.txt)
    install_packages "${lists[@]}"
}

# unpack_packages ARCHITECTURE FOLDER FILE...
# Makes a sysroot of another architecture's packages and all that they depend on. apt keeps its state
# in the folder, so this needs no root and leaves the system as it is.
unpack_packages() {
    local state=$2/apt package packages
    mapfile -t packages < <(listed_packages "${@:3}")
    mkdir -p "$state"/{lists,archives}/partial "$state/unpacked"
    : >"$state/status"
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state")
    "${apt[@]}" update </dev/null || true
    "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}" </dev/null
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$state/unpacked"
    done
    mv "$state"/unpacked/* "$2"
}

# For when installing failed. On a cluster the tools often come from modules, so try them.
continue_without_packages() {
    command -v cmake >/dev/null || exit 1
    echo "Trying with what is installed." >&2
}
