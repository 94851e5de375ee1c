#!/usr/bin/env bash
# Installs the committed tree as a user would, from the packaged crates and from a git URL, and runs
# each binary outside the checkout. It uses the dev profile so as to share target/'s built dependencies.
set -euo pipefail
root=$(git rev-parse --show-toplevel)
"$root/.ci/need" jq
work=$(mktemp -d); trap 'rm -rf "$work"' EXIT

# The bindings and the tests' programs are not crates for the registry.
unpublished=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[] | select(.publish == []) | "--exclude=" + .name')
# shellcheck disable=SC2086
cargo package --workspace $unpublished --locked --no-verify --allow-dirty --quiet --target-dir "$work/target"
mkdir "$work/crates"
# The unpacked crates stand in for the registry.
echo '[patch.crates-io]' >"$work/patch.toml"
for crate in "$work"/target/package/*.crate; do
  name=$(basename "$crate" .crate) bytes=$(wc -c <"$crate")
  echo "$name is $bytes bytes"
  (( bytes < 10000000 ))
  tar -C "$work/crates" -xzf "$crate"
  cmp "$work/crates/$name/LICENSE-MIT" "$root/LICENSE-MIT"
  cmp "$work/crates/$name/LICENSE-APACHE" "$root/LICENSE-APACHE"
  mv "$work/crates/$name" "$work/crates/${name%-*}"
  [ "${name%-*}" = faceswarm ] || echo "${name%-*}.path = '$work/crates/${name%-*}'" >>"$work/patch.toml"
done
cmp "$work/crates/faceswarm-models/LICENSE-WEIGHTS" "$root/LICENSE-WEIGHTS"
# The same versions as the checkout's, with our crates found by path.
cp "$root/Cargo.lock" "$work/crates/faceswarm"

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
(check from-crate --path "$work/crates/faceswarm" --config "$work/patch.toml")
(check from-git --git "file://$root" --rev "$(git rev-parse HEAD)" faceswarm)

cargo new --quiet --vcs none "$work/user"
cd "$work/user"
cp "$root/tests/released/library.rs" src/main.rs
cp "$root/Cargo.lock" .
echo "faceswarm = { path = '$work/crates/faceswarm', default-features = false }" >>Cargo.toml
SECONDS=0
cargo run --quiet --config "$work/patch.toml" 2> >(grep -v '^warning: [Pp]atch' >&2)
echo "a program on the library alone was built from nothing, and ran, in $SECONDS s"
