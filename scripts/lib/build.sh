# shellcheck shell=bash
# Sets a machine up for building, and drives the CMake presets.

# shellcheck source=scripts/lib/abseil.sh
source "$(dirname "${BASH_SOURCE[0]}")/abseil.sh"
# shellcheck source=scripts/lib/jdks.sh
source "$(dirname "${BASH_SOURCE[0]}")/jdks.sh"
# shellcheck source=scripts/lib/portable.sh
source "$(dirname "${BASH_SOURCE[0]}")/portable.sh"

# prepare_build MIN_JDK [DEBIAN_PACKAGE...]
# Asks for everything at once: one apt run on Debian, and one complete list anywhere else.
prepare_build() {
  local min_jdk=$1 packages=(g++ cmake ninja-build "${@:2}")
  packages+=(libarchive-dev libasm-java libcli11-dev liblz4-dev liblzma-dev libprotozero-dev)
  packages+=(libcurl4-openssl-dev libre2-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)
  preferred_jdk "$min_jdk" >/dev/null || packages+=(default-jdk-headless)
  if ! have_abseil; then
    [[ -z ${SPANPROF_ABSEIL_DIR:-} ]] || die "SPANPROF_ABSEIL_DIR names '$abseil_dir'," \
      "which is not Abseil's source; name the folder that holds absl/"
    if ! is_debian; then
      (require_packages "${packages[@]}") || true
      die "Abseil's source is missing; unpack a release of abseil-cpp, 20220623 or later," \
        "and point SPANPROF_ABSEIL_DIR at it"
    fi
    packages+=(dpkg-dev)
  fi
  require_packages "${packages[@]}"
  use_jdk "$min_jdk"
  have_abseil || fetch_abseil
}

# configure PRESET FOLDER [PORTABLE_TARGET]
# Configuring every time takes a moment, and picks up packages installed since the last time.
configure() {
  local options=(-DSPANPROF_ABSEIL_DIR="$abseil_dir" -DSPANPROF_TARGET="${3:-}")
  [[ -z ${SPANPROF_ASM_DIR:-} ]] || options+=(-DSPANPROF_ASM_DIR="$SPANPROF_ASM_DIR")
  if [[ -n ${3:-} ]]; then
    prepare_portable "$3"
    options+=(--toolchain "$project_dir/cmake/portable.cmake" -DSPANPROF_TOOLS="$portable_dir")
  fi
  # CMake cannot change a folder's compiler.
  grep -qsx "SPANPROF_TARGET:[A-Z]*=${3:-}" "$2/CMakeCache.txt" || options+=(--fresh)
  cmake -S "$project_dir" -B "$2" --preset "$1" --log-level=WARNING --no-warn-unused-cli \
    "${options[@]}" >/dev/null
}

# build_portable PORTABLE_TARGET [TARGET...]
build_portable() {
  local folder
  log "Building $*"
  folder=$(portable_build_dir "$1")
  configure release "$folder" "$1" && cmake --build "$folder" ${2:+--target "${@:2}"} >&2
}

# build_preset PRESET [TARGET...]
build_preset() (
  if [[ $1 == release && -n ${SPANPROF_PORTABLE:-} ]]; then
    build_portable "$host_cpu-gnu" "${@:2}"
    exit
  fi
  log "Building $*"
  cd "$project_dir" || exit
  configure "$1" "build/${1#release}" && cmake --build --preset "$1" ${2:+--target "${@:2}"} >&2
)
