#!/bin/sh
# same-demo.sh REFERENCE COMMAND...: checks that COMMAND, a faceswarm, follows the demo's three faces exactly as the
# program REFERENCE does.
set -eu

FRAMES=20

faces() {
  "$@" run demo --headless --size 320x240 --frames $FRAMES --log - 2>/dev/null |
    jq --compact-output 'select(.type == "frame") | .faces'
}

expected=$(faces "$1")
shift
found=$(faces "$@")
ids=$(echo "$found" | jq --slurp --compact-output '[length, (last // [] | map(.id) | sort)]' | tr -d '\r')
if [ "$ids" != "[$FRAMES,[1,2,3]]" ]; then
  echo "Wanted $FRAMES frames that end with faces 1, 2 and 3, but got $ids" >&2
  exit 1
fi
if [ "$found" != "$expected" ]; then
  printf 'The faces differ.\nWanted:\n%s\nGot:\n%s\n' "$expected" "$found" >&2
  exit 1
fi
echo "It follows the same three faces through $FRAMES frames."
