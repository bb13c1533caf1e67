#!/usr/bin/env bash
# Usage: tests/packages/check.sh [tar] [deb] [musl] [clone]
#
# Has each way of installing do the main job: outside the checkout, with the checkout hidden, and as
# a user other than root. `tar` and `deb` take what scripts/package made, and `tar` also tries the
# oldest glibc. `musl` tries the tar.gz with a stand-in for a JVM on musl.
# `clone` builds and installs
# a fresh clone, which takes minutes.
set -euo pipefail
# shellcheck source=scripts/lib/build.sh
source "$(dirname "$0")/../../scripts/lib/build.sh"

scratch=$(mktemp --directory --tmpdir spanprof-packages.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
chmod a+rx "$scratch"
use_jdk 11

# Runs a command in folder $1. Root first hides the checkout, if it may, and then steps down.
as_user() (
  cd "$1" && shift
  ((EUID == 0)) || exec "$@"
  local hide=()
  # shellcheck disable=SC2016  # For the inner shell.
  ! unshare --mount true 2>/dev/null ||
    hide=(unshare --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$project_dir")
  exec "${hide[@]}" setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
)

# Prints what completion offers for a command line, given as words.
complete_line() (
  # shellcheck source=packaging/completion.bash
  source "$1/share/bash-completion/completions/spanprof"
  COMP_WORDS=("$1/bin/spanprof" "${@:2}") COMP_CWORD=$(($# - 1))
  _spanprof
  echo "${COMPREPLY[*]}"
)

# Calls the completer as zsh's line editor does, which has the line in `words` and filters the offers.
complete_in_zsh() {
  zsh -f -s "$@" <<'END'
autoload -U compinit bashcompinit; compinit -D -u; bashcompinit
source "$1/share/bash-completion/completions/spanprof"
compadd() { [[ $1 != - ]] || print -r -- ${(M)@:#$words[CURRENT]*} }
words=("$1/bin/spanprof" "${@:2}") CURRENT=$#
_bash_complete -F _spanprof
END
}

expect() {
  [[ $2 == "$3" ]] || die "$1: expected '$3', got '$2'"
}

check_installed() {
  local prefix=$1 work
  work=$(mktemp --directory "$scratch/work.XXXXXX")
  chmod a+rwx "$work"
  javac -d "$work" "$project_dir"/java/example/src/main/java/*/*/*.java
  as_user "$work" "$prefix/bin/spanprof" run -o shop.jfr -- java spanprof.example.Main
  javap -cp "$prefix/lib/spanprof.jar" one.profiler.Span >/dev/null
  as_user "$work" "$prefix/bin/spanprof" why --json shop.jfr >"$work/why.json"
  grep -q '"frame": *"spanprof\.example\.' "$work/why.json" ||
    die "why named no method of the example: $(<"$work/why.json")"
  [[ $(stat --format=%u "$work/shop.jfr") != 0 ]] || die "the recording was made as root"

  expect "commands" "$(complete_line "$prefix" wh)" why
  expect "options" "$(complete_line "$prefix" tree --leaf)" --leaf-first
  expect "choices" "$(complete_line "$prefix" tree --by pa)" package
  expect "zsh" "$(complete_in_zsh "$prefix" wh)" why
}

# Of every package, whatever its CPU.
check_needs() {
  local package folder file newest
  for package in "$project_dir"/build/packages/*.tar.gz; do
    folder=$(mktemp --directory "$scratch/needs.XXXXXX")
    tar -xzf "$package" -C "$folder" --strip-components=1
    for file in "$folder"/{bin/spanprof,lib/libspanprof.so}; do
      newest=$(readelf --version-info "$file" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
      expect "the newest glibc that $file needs" "$(sort -V <<<"$newest"$'\n'GLIBC_2.17 | tail -n 1)" \
        GLIBC_2.17
      expect "the libraries that $file needs beside libc's" "$(readelf --dynamic "$file" |
        sed -nE '/NEEDED/{/\[(lib(c|m|dl|rt|pthread)\.so|ld-linux)/!p}')" ''
    done
  done
}

# conda-forge's JDK runs on that glibc too, given a launcher that asks for it.
check_on_oldest_glibc() {
  local libc=$portable_dir/gcc-$host_cpu/$host_cpu-conda-linux-gnu/sysroot/lib64
  local jdk=$cache_dir/jdks/11 home=$scratch/old-jdk
  require_packages patchelf
  install_once "$jdk" install_from_conda openjdk=11
  mkdir -p "$home/bin"
  ln --symbolic "$jdk"/lib/jvm/{lib,conf} "$home"
  cp "$jdk/lib/jvm/bin/java" "$1/bin/spanprof" "$home/bin"
  cp "$1/lib/libspanprof.so" "$home/bin"
  for program in "$home"/bin/{java,spanprof}; do
    patchelf --set-interpreter "$libc"/ld-2.17.so "$program"
    patchelf --force-rpath --set-rpath "$libc:$home/lib/jli:$home/lib:$jdk/lib" "$program"
  done
  javac --release 11 -d "$home/classes" "$project_dir"/java/example/src/main/java/*/*/*.java
  "$home/bin/spanprof" run -o "$home/shop.jfr" -- "$home/bin/java" -cp "$home/classes" \
    spanprof.example.Main 4
  [[ $("$home/bin/spanprof" why "$home/shop.jfr") == *spanprof.example.Inventory.restock* ]] ||
    die "on glibc 2.17, why does not name the lock's holder"
}

check_on_musl() {
  local answer pid
  require_packages musl-tools
  # The command knows a JVM by this file's name.
  musl-gcc -I"$JAVA_HOME"/include{,/linux} -o "$scratch/libjvm.so" \
    "$project_dir/tests/packages/musl_jvm.c"
  "$scratch/libjvm.so" >"$scratch/loaded" &
  pid=$!
  answer=$("$1/bin/spanprof" start "$pid" -o "$scratch/musl.jfr" 2>&1) || true
  wait "$pid" || die "the agent did not load on musl: $answer"
  expect "the agent for musl" "$(<"$scratch/loaded")" "$1/lib/musl/libspanprof.so"
  [[ $answer == *"spanprof needs"* ]] || die "on musl, the agent's error was lost: $answer"
}

check_jars() {
  local artifact
  for artifact in spanprof spanprof-opentelemetry spanprof-perfmark; do
    for suffix in .pom .jar -sources.jar; do
      compgen -G "$1/share/spanprof/maven/one/profiler/$artifact/*/*[0-9]$suffix" >/dev/null ||
        die "the package lacks the $suffix of $artifact"
    done
  done
}

for way in "$@"; do
  log "Checking $way"
  prefix=$scratch/$way
  mkdir "$prefix"
  case $way in
    tar)
      # Renamed, and with a space in its path.
      prefix="$prefix/moved here" && mkdir "$prefix"
      tar -xzf "$project_dir"/build/packages/*-"$host_cpu".tar.gz -C "$prefix" --strip-components=1
      check_jars "$prefix"
      check_needs
      check_on_oldest_glibc "$prefix"
      ;;
    musl)
      tar -xzf "$project_dir"/build/packages/*-"$host_cpu".tar.gz -C "$prefix" --strip-components=1
      check_needs
      check_on_musl "$prefix"
      continue
      ;;
    deb)
      dpkg-deb --extract "$project_dir"/build/packages/*_"$(debian_arch_of "$host_cpu")".deb "$prefix"
      prefix=$prefix/usr
      check_jars "$prefix"
      ;;
    clone)
      git clone --quiet "file://$project_dir" "$scratch/source"
      SPANPROF_PORTABLE='' "$scratch/source/scripts/build"
      cmake --install "$scratch/source/build" --prefix "$prefix" >/dev/null
      rm -rf "$scratch/source"
      ;;
    *) reject_argument "$way" ;;
  esac
  check_installed "$prefix"
done
log "Passed: $*"
