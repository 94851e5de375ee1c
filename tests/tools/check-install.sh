#!/usr/bin/env bash
# Installs the committed tree as a user would, from the packaged crate and from a git URL, and runs
# each binary outside the checkout. It uses the dev profile so as to share target/'s built dependencies.
set -euo pipefail
root=$(git rev-parse --show-toplevel)
work=$(mktemp -d); trap 'rm -rf "$work"' EXIT

cargo package --locked --no-verify --allow-dirty --quiet --target-dir "$work/target"
crate=$(echo "$work"/target/package/faceswarm-*.crate)
bytes=$(wc -c <"$crate")
echo "the crate is $bytes bytes"
(( bytes < 10000000 ))
tar -C "$work" -xzf "$crate"

check() {
  local into=$work/$1; shift
  cargo install --locked --debug --quiet --root "$into" --target-dir "$root/target" "$@"
  cd "$into"
  bin/faceswarm run demo --headless --frames 30 --log demo.jsonl --crops crops
  grep -q '"cx"' demo.jsonl
  bin/faceswarm detect crops --log crops.jsonl
  grep -q '"cx"' crops.jsonl
  echo "installed with $*: the demo and detect find faces"
}
(check from-crate --path "$(echo "$work"/faceswarm-*/)")
(check from-git --git "file://$root" --rev "$(git rev-parse HEAD)" faceswarm)
