#!/usr/bin/env bash
# Checks the check of includes, and that docs/architecture.md shows the folders in the build's order.
set -euo pipefail
cd "$(dirname "$0")/../.."

accepts() { cmake/check_includes.sh 'agent/os agent/base common' <(echo "#include $1") 2>/dev/null; }

for header in '"agent/os/clock.h"' '"common/file.h"' '"absl/hash/hash.h"' '<vector>'; do
  accepts "$header" || { echo "refused: $header" >&2 && exit 1; }
done
for header in '"agent/wall/x.h"' '"agent/agent.h"' '"x.h"' '"agent/os/../wall/x.h"' '<cli/why/x.h>'; do
  ! accepts "$header" || { echo "accepted: $header" >&2 && exit 1; }
done

# The diagram has the top at the top, and indents the folders of agent/ and cli/.
diff <(sed -n 's|^add_folder(\([a-z/]*\).*|\1|p' CMakeLists.txt {agent,cli}/CMakeLists.txt | tac) \
  <(awk '/^## / { inside = $2 == "Folders" }
         inside && /^[a-z]+\/ / { top = $1; sub("/", "", $1); print $1 }
         inside && /^  [a-z]+\/ / { sub("/", "", $1); print top $1 }' docs/architecture.md)
