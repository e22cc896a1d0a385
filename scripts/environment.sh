# shellcheck shell=bash
# Sourced by the scripts beside it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# use_environment NAME FILE...
# Puts a virtual environment on PATH, and calls the script's own `install_packages` if it is new or a FILE changed.
# It is kept in the user's cache and holds only dependencies, so every clone can share it and run its own source.
use_environment() {
    local python=${PYTHON:-python$(<"$root/.python-version")} version home wanted
    version=$("$python" -c 'import sys; print(*sys.version_info[:2], sep=".")' 2>/dev/null) ||
        { echo "$python cannot be run: install it, or name an interpreter in PYTHON" >&2; exit 1; }
    home=${XDG_CACHE_HOME:-$HOME/.cache}/polartrack/$1-$version
    wanted=$(cd "$root" && cat pyproject.toml scripts/environment.sh "${@:2}" | cksum)
    "$home/bin/python" -c 'import pip' 2>/dev/null || "$python" -m venv --clear "$home"
    export PATH=$home/bin:$PATH
    unset PYTHONPATH
    if [[ $(cat "$home/installed" 2>/dev/null) != "$wanted" ]]; then
        echo "Installing into $home" >&2
        rm -f "$home/installed"
        (cd "$root"; install_packages; pip uninstall --quiet --yes polartrack)
        echo "$wanted" >"$home/installed"
    fi
    export PYTHONPATH=$root/src
}
