# shellcheck shell=bash
# What every script shares: the two folders it works in, and how it talks to the user.

# shellcheck disable=SC2034  # Read by the scripts that source this file.
project_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck disable=SC2034
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/spanprof

# Progress goes to stderr, so that stdout holds results only.
log() {
  printf '==> %s\n' "$*" >&2
}

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

have_command() {
  command -v "$1" >/dev/null
}

# install_once FOLDER FUNCTION [ARGUMENT...]
# Has FUNCTION fill FOLDER, unless an earlier run did so to its end.
install_once() {
  [[ ! -e $1/.complete ]] || return 0
  log "Installing $1"
  rm -rf "$1" # What an interrupted run left.
  "$2" "$1" "${@:3}" && touch "$1/.complete" || exit
}

# install_from_conda FOLDER PACKAGE...
install_from_conda() {
  have_command micromamba || die "installing ${*:2} needs micromamba; put it on PATH"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
    "${@:2}" >&2 || die "micromamba could not install ${*:2}"
}

# Prints the comment that opens the running script, which is its manual.
print_usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

reject_argument() {
  die "unknown argument '$1'; see $0 --help"
}
