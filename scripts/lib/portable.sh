# shellcheck shell=bash
# The compilers and libraries of the builds that run on other machines: see cmake/portable.cmake.

# shellcheck source=scripts/lib/foreign_debs.sh
source "$(dirname "${BASH_SOURCE[0]}")/foreign_debs.sh"

portable_dir=$cache_dir/portable
host_cpu=$(uname -m)

debian_arch_of() {
  case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) die "there is no build for the CPU '$1'; there are x86_64 and aarch64" ;;
  esac
}

install_zig() {
  local folder=$1 cpu language
  install_from_conda "$folder" zig=0.15.2
  for cpu in x86_64 aarch64; do
    for language in cc c++; do
      printf '#!/bin/sh\nZIG_GLOBAL_CACHE_DIR=%q exec %q %s -target %s-linux-musl "$@"\n' \
        "$folder/cache" "$folder/bin/zig" "$language" "$cpu" >"$folder/$cpu-$language"
      chmod +x "$folder/$cpu-$language"
    done
  done
}

install_gcc() {
  local platform=linux-${2/x86_64/64}
  install_from_conda "$1" "gxx_impl_$platform=14.3" "sysroot_$platform=2.17"
}

install_static_libraries() {
  unpack_debs bookworm "$(debian_arch_of "$2")" "$1" libarchive-dev libcli11-dev \
    libcurl4-openssl-dev liblz4-dev liblzma-dev libprotozero-dev libre2-dev libzstd-dev \
    nlohmann-json3-dev zlib1g-dev catch2
}

# prepare_portable TARGET
prepare_portable() {
  local cpu=${1%-*}
  debian_arch_of "$cpu" >/dev/null
  if [[ $1 == *-musl ]]; then
    install_once "$portable_dir/zig" install_zig
  else
    install_once "$portable_dir/gcc-$cpu" install_gcc "$cpu"
    install_once "$portable_dir/libraries-$cpu" install_static_libraries "$cpu"
  fi
}

# Prints the folder in which TARGET is built. With SPANPROF_PORTABLE, this machine's is the usual.
portable_build_dir() {
  if [[ -n ${SPANPROF_PORTABLE:-} && $1 == "$host_cpu-gnu" ]]; then
    echo "$project_dir/build"
  else
    echo "$project_dir/build/$1"
  fi
}
