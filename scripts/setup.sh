# shellcheck shell=bash
# Installing and building, for ./run and the scripts beside this one. Everything here writes to stderr only
# and leaves stdin unread, since both belong to the program that runs afterwards.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/fetch_cuda.sh
source "$root/scripts/fetch_cuda.sh"

say() {
    printf 'run: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# The packages of these groups that dpkg has neither installed nor provided by another.
missing_packages() {
    dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides}\n' | tr ',' ' ' |
        awk -v groups=" $* " '
            FILENAME == "-" { if ($1 == "installed") for (i = 2; i <= NF; i++) have[$i]; next }
            index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) if (!($i in have)) printf "%s ", $i }
        ' - "$root/scripts/packages.txt"
}

# install_packages GROUP...
install_packages() {
    if ! command -v apt-get >/dev/null; then
        [[ -d $root/build ]] || say "This system has no apt. docs/install.md lists what to install by hand."
        return 0
    fi
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    read -ra missing <<<"$(missing_packages "$@")"
    ((${#missing[@]} > 0)) || return 0
    say "Installing ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "There is no sudo. As root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable third-party source fails the update, though ours may be fine.
    "${apt[@]}" update </dev/null >&2 || say "Not every package list could be updated."
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null >&2 ||
        die "The packages could not be installed. docs/install.md lists the systems that are supported."
    rm -f "$root"/build/*/configured
}

# Runs pip from a private environment, which leaves the system's Python alone.
private_pip() {
    local venv=$root/build/venv
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$venv" </dev/null >&2 || return
    "$venv/bin/python" -m pip --quiet --disable-pip-version-check "$@" </dev/null >&2
}

install_python_tools() {
    private_pip install --requirement "$root/scripts/requirements.txt"
}

# One job a core, as far as memory allows: a folder's compile takes up to 1.5 GB.
job_count() {
    local cores by_memory
    cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
    by_memory=$(awk '/^MemTotal/ { print int($2 / 1500000) + 1 }' /proc/meminfo 2>/dev/null || echo "$cores")
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < by_memory ? cores : by_memory))}"
}

# configure PRESET [OPTION...] runs CMake again only when something it could find has changed. The options
# are for a new build folder only.
configure() {
    local folder=$root/build/$1 options=(--preset "$1" --log-level=NOTICE -Wno-dev) state
    [[ -z ${SMSCOPE_WERROR-} ]] || options+=("-DSMSCOPE_WERROR=$SMSCOPE_WERROR")
    state="$root $(find_nvcc) $(cat "$root/build/cuda/pins" 2>/dev/null) $(cksum <"$root/CMakePresets.json")"
    if [[ ! -f $folder/build.ninja || $(cat "$folder/configured" 2>/dev/null) != "$state" || -n ${SMSCOPE_WERROR-} ]]; then
        [[ -f $folder/CMakeCache.txt ]] || options+=("${@:2}")
        # CMake refuses the cache of a checkout that has moved.
        grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt" || options+=(--fresh)
        (cd "$root" && cmake "${options[@]}" </dev/null >&2) || die "CMake could not configure the build."
        echo "$state" >"$folder/configured"
    fi
}

# build PRESET [TARGET...] prints nothing when there is nothing to do.
build() {
    local folder=$root/build/$1
    NINJA_STATUS='[%f/%t] ' ninja -C "$folder" -j "$(job_count)" "${@:2}" </dev/null 2>&1 |
        { grep --line-buffered -vE '^ninja: (Entering|no work)|Re-checking globbed' >&2 || true; } || die "The build failed."
}

# Two ./run at once take turns. Call this in a subshell, whose end frees the lock.
lock_build() {
    mkdir -p "$root/build"
    exec 9>"$root/build/lock"
    if command -v flock >/dev/null && ! flock --nonblock 9; then
        say "Waiting for another build in this checkout."
        flock 9
    fi
}

# build_release [TARGET...] builds the programs, or the targets named.
# shellcheck disable=SC2120
build_release() (
    lock_build
    fetch_cuda
    configure release
    build release "$@"
)
