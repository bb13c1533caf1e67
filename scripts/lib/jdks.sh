# shellcheck shell=bash
# Finds, chooses and installs JDKs.

# shellcheck source=scripts/lib/foreign_debs.sh
source "$(dirname "${BASH_SOURCE[0]}")/foreign_debs.sh"

# The long-term releases and the newest; and then all that are supported.
# shellcheck disable=SC2034 # Read by the scripts that source this file.
main_jdks=(8 11 17 21 25 27) supported_jdks=(8 11 17 21 23 24 25 26 27)

# Prints the major version of the JDK at $1. Fails on anything else, a bare JRE included.
jdk_major() {
  [[ -x $1/bin/javac && -f $1/include/jni.h ]] || return 1
  # Unlike -version, -fullversion starts no JVM. JDK 8 calls itself 1.8.
  [[ $("$1/bin/java" -fullversion 2>&1) =~ \"(1\.)?([0-9]+) ]] || return 1
  echo "${BASH_REMATCH[2]}"
}

# Prints `MAJOR HOME` for each JDK on the machine, the user's own choice first.
jdks_by_preference() {
  local homes=("${JAVA_HOME:-}") home major
  if have_command javac; then
    homes+=("$(dirname "$(realpath "$(command -v javac)")")/..")
  fi
  # conda-forge puts JDK 8 at the top of its folder and later ones in lib/jvm.
  homes+=(/usr/lib/jvm/* "$cache_dir"/jdks/*/lib/jvm "$cache_dir"/jdks/*)
  for home in "${homes[@]}"; do
    if [[ -n $home ]] && major=$(jdk_major "$home"); then
      echo "$major $(realpath "$home")"
    fi
  done
}

# Prints `MAJOR HOME` for each JDK in SPANPROF_JDKS.
jdks_from_override() {
  local homes home major
  IFS=: read -ra homes <<<"$SPANPROF_JDKS"
  for home in "${homes[@]}"; do
    read -r home <<<"$home" # Trims stray spaces.
    [[ -n $home ]] || continue
    major=$(jdk_major "$home") ||
      die "SPANPROF_JDKS names '$home', which is not a JDK; list JDK home folders, joined by ':'"
    echo "$major $(realpath "$home")"
  done
}

# Prints one `MAJOR HOME` line for each distinct major version, ascending.
# SPANPROF_JDKS, a list of homes joined by ':', replaces the search.
find_jdks() {
  local jdks
  if [[ -n ${SPANPROF_JDKS:-} ]]; then
    jdks=$(jdks_from_override) || exit
  else
    jdks=$(jdks_by_preference)
  fi
  [[ -z $jdks ]] || sort --stable --unique --numeric-sort --key=1,1 <<<"$jdks"
}

# Prints the home of the preferred JDK of version $1 or later. Fails if there is none.
preferred_jdk() {
  local jdks major home
  jdks=$(jdks_by_preference && find_jdks) || exit
  while read -r major home; do
    if ((major >= $1)); then
      echo "$home"
      return 0
    fi
  done <<<"$jdks"
  return 1
}

# Points JAVA_HOME and PATH, and so CMake and Maven, at a JDK of version $1 or later.
use_jdk() {
  JAVA_HOME=$(preferred_jdk "$1") ||
    die "found no JDK $1 or later; install one, or point JAVA_HOME at it"
  export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
}

# unpack_debian_jdk FOLDER SUITE DEBIAN_ARCH MAJOR
# With the libc that it was built for. Its home is FOLDER/lib/jvm.
unpack_debian_jdk() {
  unpack_debs "$2" "$3" "$1/root" "openjdk-$4"-{jre,jdk}-headless libc6 libstdc++6 libgcc-s1 zlib1g ||
    return
  [[ -e $1/root/lib ]] || ln --symbolic usr/lib "$1/root/lib"
  mkdir "$1/lib" && ln --symbolic "../root/usr/lib/jvm/java-$4-openjdk-$3" "$1/lib/jvm"
}

# Only Debian's unstable suite has the newest JDKs. They are made to use its libc, not the machine's.
install_unstable_jdk() {
  local home=$1/lib/jvm libraries search file
  require_packages patchelf
  unpack_debian_jdk "$1" sid "$(dpkg --print-architecture)" "$2" || return
  libraries=$1/root/usr/lib/$(uname -m)-linux-gnu
  for file in "$home"/bin/* "$home"/lib/jspawnhelper; do
    patchelf --set-interpreter "$libraries"/ld-linux*.so.? "$file" || return
  done
  # So that the folder `usr/lib` is enough by itself, wherever it is mounted.
  find "$home/" -type l -xtype f -exec cp --dereference {} {}.copy \; \
    -exec mv {}.copy {} \;
  # shellcheck disable=SC2016 # For the dynamic linker.
  search=$(printf '$ORIGIN/%s:' ../lib .. {../../..,../../../..}/"${libraries##*/}")
  # Unlike a RUNPATH, a program's RPATH also holds for an agent that it loads.
  for file in "$home"/bin/* "$home"/lib/{jspawnhelper,*.so,server/*.so}; do
    patchelf --force-rpath --set-rpath "${search%:}" "$file" || return
  done
  "$home/bin/java" -Xshare:dump >/dev/null
}

# install_missing_jdks MAJOR...
install_missing_jdks() {
  [[ -z ${SPANPROF_JDKS:-} ]] ||
    die "SPANPROF_JDKS would hide newly installed JDKs; unset it to install them"
  local major found
  found=$(find_jdks)
  for major in "$@"; do
    if grep -q "^$major " <<<"$found"; then
      continue
    elif ((major <= 25)); then
      install_once "$cache_dir/jdks/$major" install_from_conda "openjdk=$major"
    else
      install_once "$cache_dir/jdks/$major" install_unstable_jdk "$major"
    fi
  done
}
