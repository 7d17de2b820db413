# shellcheck shell=bash
# Finds and installs what scripts/test needs. What cannot be had is left for the stages to report.

readonly CLAUDE_VERSIONS=(2.1.358 2.1.142)
readonly LINTERS=(ruff==0.17.8 mypy==2.5.0)
# The only folders that the rig's sandbox takes programs from.
readonly SYSTEM_PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin

has() { command -v "$1" >/dev/null; }
has_for_rig() { PATH=$SYSTEM_PATH has "$1"; }
has_chromium() { [[ -n ${CHROMIUM-} ]] || has chromium || has chromium-browser || has google-chrome; }
has_venv() { python3 -c 'import ensurepip, venv' 2>/dev/null; }
is_linux() { [[ $(uname) == Linux ]]; }

has_node() {
    has npm && node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20019 ? 1 : 0)'
}

# Root is not asked. With nobody to ask, the answer is no.
agreed() {
    local answer
    ((EUID == 0)) && return
    [[ -t 0 ]] && read -r -p "$1 [y/N] " answer && [[ $answer == [yY]* ]]
}

# Prints the package of each missing program, by its name in apt or brew.
missing_packages() {
    local manager=$1
    has git || echo git
    has shellcheck || echo shellcheck
    has openssl || echo openssl
    has gh || echo gh
    has zsh || echo zsh
    has fish || echo fish
    has mandoc || echo mandoc
    if [[ $manager == brew ]]; then
        has npm || echo node
        has_venv || echo python
        has tmux || echo tmux
        has initdb || echo postgresql
        # Homebrew has Chromium only as an application, which is not on PATH.
        has_chromium || echo "For the browser tests, set CHROMIUM to the path of Chromium or Chrome." >&2
    else
        has npm || echo nodejs npm
        has_venv || echo python3-venv
        has_chromium || echo chromium
        has dbus-daemon || echo dbus
        has systemd-analyze || echo systemd
        has bindfs || echo bindfs
        has faketime || echo faketime
        compgen -G "/usr/lib/postgresql/*/bin/initdb" >/dev/null || has initdb || echo postgresql
        has_for_rig ssh || echo openssh-client
        has_for_rig sshd || echo openssh-server
        has_for_rig unison || echo unison
        has_for_rig curl || echo curl
        has_for_rig tmux || echo tmux
        has_for_rig python3 || echo python3
        has_for_rig ip || echo iproute2
        { has_for_rig unshare && has_for_rig setpriv; } || echo util-linux
    fi
}

fetch_programs() {
    fetch_packages && fetch_ntfy && fetch_current_gh
}

fetch_ntfy() {
    has ntfy || from_conda_forge ntfy "For the tests of notifications, put ntfy or micromamba on PATH."
}

# The system's gh may be years old. The tests of GitHub run both.
fetch_current_gh() {
    from_conda_forge gh "To test with the current gh, put micromamba on PATH, or gh at $TARGET/gh/bin/gh."
}

# from_conda_forge PROGRAM ADVICE
from_conda_forge() {
    [[ -x $TARGET/$1/bin/$1 ]] && return
    if has micromamba; then
        micromamba create --yes --quiet --prefix "$TARGET/$1" --channel conda-forge "$1"
    else
        echo "$2"
    fi
}

fetch_packages() {
    local manager=none packages apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    has brew && manager=brew
    has apt-get && manager=apt
    read -r -a packages <<<"$(missing_packages $manager | tr '\n' ' ')"
    ((${#packages[@]})) || return 0
    echo "Missing packages: ${packages[*]}"
    if [[ $manager == none ]] || ! agreed "Install them with $manager?"; then
        echo "Going on without them."
    elif [[ $manager == brew ]]; then
        brew install "${packages[@]}"
    else
        ((EUID == 0)) || apt=(sudo "${apt[@]}")
        # One dead repository fails the update, though the others may have all that is needed.
        "${apt[@]}" update
        "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null
    fi
}

fetch_rust_components() {
    has rustup || return 0
    { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 && return
    agreed "Add rustfmt and clippy with rustup?" || return 0
    rustup component add rustfmt clippy
}

fetch_npm_packages() {
    local dir
    has_node || return 0
    for dir in web tests/github; do
        # npm writes this copy last, so a newer one means that the lock file has been installed in full.
        [[ $dir/node_modules/.package-lock.json -nt $dir/package-lock.json ]] || npm --prefix $dir ci || return
    done
}

fetch_linters() {
    has_venv || return 0
    [[ $(cat "$VENV/installed" 2>/dev/null) == "${LINTERS[*]}" ]] && return
    python3 -m venv --clear "$VENV" &&
        "$VENV/bin/pip" install --quiet --disable-pip-version-check "${LINTERS[@]}" &&
        echo "${LINTERS[*]}" >"$VENV/installed"
}

# Where the rig cannot run, its tests skip themselves, or fail if CI=true.
fetch_claude_code() {
    local version
    for version in "${CLAUDE_VERSIONS[@]}"; do
        is_linux && tests/rig/claude-sandbox --version "$version" -- true </dev/null && continue
        echo "The rig cannot run Claude Code $version here."
    done
}
