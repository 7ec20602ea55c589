# shellcheck shell=bash
# Provides the tools of .ci/test and .ci/arm64, which source this at the top of the repository.

# conda-forge has no Dockerfile linter.
npm_tools=dockerfile-utils@0.16.3

# The name follows the list, so that a changed list is installed afresh.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/gamebook-tools/$(sha256sum <<<"$(<.ci/tools.txt) $npm_tools" | cut -c 1-12)

die() {
  echo "$0: $*" >&2
  exit 1
}

install_tools() {
  echo "Installing the test tools in $tools"
  rm -rf "$tools"
  micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge --file .ci/tools.txt
  PATH=$tools/bin:$PATH npm install --global --prefix "$tools" --ignore-scripts --loglevel error "$npm_tools"
  touch "$tools/ready"
}

use_tools() {
  command -v go >/dev/null || die "Go is not on PATH."
  command -v micromamba >/dev/null || die "the test tools come from conda-forge. Put micromamba, a single file, on PATH."
  mkdir -p "$(dirname "$tools")"
  # Tests set JupyterLab up in empty home folders. With this, they do not download it each time.
  export CONDA_PKGS_DIRS=${CONDA_PKGS_DIRS:-$(dirname "$tools")/packages}
  (
    flock 9
    [[ -e $tools/ready ]] || install_tools
  ) 9>"$tools.lock"
  export PATH=$tools/bin:$PATH
}

use_chromium() {
  local name
  for name in chromium chromium-browser google-chrome google-chrome-stable; do
    command -v "$name" >/dev/null && return
  done
  install_from_debian "the browser tests need Chromium or Chrome on PATH" chromium fonts-dejavu-core
}

use_other_browsers() {
  if ! command -v firefox-esr >/dev/null && ! command -v firefox >/dev/null; then
    install_from_debian "the browser tests need Firefox on PATH" firefox-esr
  fi
  if ! command -v WebKitWebDriver >/dev/null || ! command -v xvfb-run >/dev/null || ! command -v xauth >/dev/null; then
    install_from_debian "the browser tests need WebKitWebDriver and a virtual screen" webkit2gtk-driver xvfb xauth
  fi
}

use_systemd() {
  command -v systemd-analyze >/dev/null || install_from_debian "the unit file in the docs is checked by systemd-analyze" systemd
}

use_arm64_tools() {
  if command -v qemu-aarch64 >/dev/null && command -v aarch64-linux-gnu-gcc >/dev/null && [[ -e /usr/aarch64-linux-gnu/include/stdlib.h ]]; then
    return
  fi
  install_from_debian "the tests on Arm need qemu-user and a cross compiler" qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
}

# install_from_debian REASON PACKAGE...
install_from_debian() {
  if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
    die "$1. On Debian: sudo apt install ${*:2}"
  fi
  echo "Installing ${*:2}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${@:2}" >/dev/null
}
