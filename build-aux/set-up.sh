# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: what Backlit needs, and how it is installed and built.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What is kept by content, for all checkouts: clang-tidy's verdicts and Python's tools. Meson finds ccache by itself.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/backlit-build
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

# Debian's names. The CUDA toolkit is not among them: the CUDA module is built only where nvcc is there already.
build_packages=(
  gcc g++ ccache libc6-dev meson ninja-build pkg-config gettext libxml2-utils
  libglib2.0-dev libgtk-4-dev libadwaita-1-dev libcairo2-dev libpango1.0-dev libpng-dev libtiff-dev libvips-dev
  libjson-glib-dev libprotobuf-c-dev protobuf-c-compiler libdnnl-dev libxxhash-dev libsqlite3-dev
  libsoup-3.0-dev glib-networking ca-certificates
  adwaita-icon-theme librsvg2-common fonts-cantarell fonts-dejavu-core
)
test_packages=(python3 python3-venv xvfb xauth dbus xdotool libonnx-testdata dataset-fashion-mnist parallel
  appstream desktop-file-utils shared-mime-info libglib2.0-bin groff-base locales)
lint_packages=(git clang-format-14 clang-tidy-14 libomp-14-dev shellcheck python3-venv)

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

install_missing() {
  local package missing=() as_root=()

  if ! command -v apt-get >/dev/null; then
    echo "Without apt-get, nothing is installed for you. If the next step fails, install what Debian calls:" >&2
    echo "  $*" >&2
    return
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and so is sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# install_python_packages ENVIRONMENT REQUIREMENTS-FILE
install_python_packages() {
  local installed
  installed=$1/installed-$(basename "$2")

  cmp -s "$2" "$installed" && return
  echo "Installing the Python packages of ${2#"$root/"} into $1" >&2
  python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2" \
    && cp "$2" "$installed"
}

# configure FOLDER [MESON OPTION...]
configure() {
  local folder=$1
  shift

  if [[ ! -f $folder/build.ninja ]]; then
    meson setup "$folder" "$root" "$@"
  elif (($# > 0)); then
    meson configure "$folder" "$@"
  fi
}

# build FOLDER [MESON OPTION...]
build() {
  configure "$@" && ninja -C "$1"
}

# list_tests FOLDER SUITE
# Prints the name, the program and the arguments of each test, with tabs between the three.
list_tests() {
  meson introspect --tests "$1" | python3 -c '
import json, sys
for test in json.load(sys.stdin):
    if "backlit:" + sys.argv[1] in test["suite"]:
        print(test["name"], test["cmd"][0], " ".join(test["cmd"][1:]), sep="\t")' "$2"
}
