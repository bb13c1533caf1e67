# shellcheck shell=bash
# Unpacks Debian's packages of another release or CPU into a folder. All of apt's state is private,
# so this needs no root and leaves the system's set-up as it is.

# shellcheck source=scripts/lib/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

# The mirror from which this machine gets Debian's own packages.
debian_mirror() {
  # shellcheck disable=SC2016 # apt's placeholder, not the shell's.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' |
    grep --max-count=1 '/debian/$' || die "this needs apt with a source that is a mirror of Debian"
}

# unpack_debs SUITE DEBIAN_ARCH FOLDER PACKAGE...
# Takes just those packages, not what they depend on. Absolute links are made to stay in FOLDER.
unpack_debs() (
  local suite=$1 arch=$2 folder=$3 deb link
  shift 3
  state=$(mktemp --directory)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state"/{lists/partial,cache,debs,none} "$folder"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $suite main" \
    >"$state/sources.list"
  cat >"$state/apt.conf" <<CONF
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/none";
Dir::State::Lists "$state/lists";
Dir::State::Status "/dev/null";
Dir::Cache "$state/cache";
APT::Architecture "$arch";
#clear APT::Architectures;
#clear APT::Update;
Acquire::Languages "none";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
CONF
  cd "$state/debs" || exit
  if ! { apt-get -q -c "$state/apt.conf" update && apt-get -q -c "$state/apt.conf" download "$@"; } \
    &>"$state/log"; then
    cat "$state/log" >&2
    die "apt could not fetch these $arch packages of Debian $suite: $*"
  fi
  for deb in ./*.deb; do dpkg-deb --extract "$deb" "$folder" || exit; done
  while IFS= read -r -d '' link; do
    ln --symbolic --force --no-dereference --relative "$folder$(readlink "$link")" "$link"
  done < <(find "$folder" -type l -lname '/*' -print0)
)
