#!/usr/bin/env bash
# Usage: check_includes.sh 'FOLDER...' FILE...
# Fails if a file includes one of the project's from any other folder. The first is the files' own.
set -euo pipefail

awk -F '"' -v visible=" $1 " '
  /^[ \t]*#[ \t]*include[ \t]*("|<(agent|cli|common|events|tests)\/)/ && $2 !~ /^absl\// {
    depth = split($2, parts, "/")
    folder = depth > 2 ? parts[1] "/" parts[2] : parts[1]
    if (depth > 1 && $2 !~ /\.\./ && index(visible, " " folder " ")) next
    printf "%s:%d: error: %s: includes run one way, and this folder uses only:%s\n",
           FILENAME, FNR, $0, visible > "/dev/stderr"
    failed = 1
  }
  END { exit failed }' "${@:2}"
