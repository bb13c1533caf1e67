# shellcheck shell=bash
# Tests the build for AArch64 under qemu, with Debian's JDKs for that CPU.

# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

# emulate SCRIPT ROOT PROGRAM [QEMU_OPTION...]
# Makes SCRIPT run PROGRAM with the libraries in ROOT.
emulate() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\nexec qemu-aarch64-static %s -L %q %q "$@"\n' "${*:4}" "$2" "$3" >"$1"
  chmod +x "$1"
}

# run_aarch64_tests [MAVEN_ARGUMENT...]
# JDK 17 is from Debian 12. JDK 25 is from its unstable suite, whose libraries sign their return
# addresses, as that JVM's code is made to.
run_aarch64_tests() {
  local built stage jdk=$cache_dir/aarch64-jdk
  require_packages qemu-user-static
  install_once "$jdk-17" unpack_debian_jdk bookworm arm64 17
  install_once "$jdk-25" unpack_debian_jdk sid arm64 25
  build_portable aarch64-gnu
  built=$(portable_build_dir aarch64-gnu)
  stage=$built/emulated
  emulate "$stage/bin/spanprof" "$jdk-17/root" "$built/bin/spanprof"
  emulate "$stage/17/bin/java" "$jdk-17/root" "$jdk-17/lib/jvm/bin/java"
  # qemu's own signatures are far quicker than the standard's.
  emulate "$stage/25/bin/java" "$jdk-25/root" "$jdk-25/lib/jvm/bin/java" -cpu max,pauth-impdef=on
  sed -i 's/ "\$@"/ -XX:UseBranchProtection=pac-ret&/' "$stage/25/bin/java"
  ln --symbolic --force --no-dereference "$built/lib" "$stage/lib"
  "$project_dir/scripts/jars"
  mvn --batch-mode --no-transfer-progress --file "$project_dir/tests/live/pom.xml" test \
    -Dspanprof.build="$stage" -Dspanprof.jdks="$stage/17:$stage/25" -Dspanprof.emulated=true \
    -Dspanprof.timeout=600 -Dtest='WholeStacksTest,AccuracyTest#samplesTimes*,DemoTest' "$@"
}
