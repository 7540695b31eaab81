#!/usr/bin/env bash
# Builds a release archive of the runner, the libraries and the problems, and prints its path.
# Usage: .ci/archive.sh [FOLDER], by default dist/.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
out=$(realpath -m "${1:-$root/dist}")
target=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
cd "$root"

cargo build --release --locked --workspace --target-dir "$target"
built=$target/release
version=$("$built/runner" --version)
name=querent-${version##* }-$(uname -m)-linux

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
folder=$staging/$name
mkdir -p "$folder/completions" "$out"
cp "$built/runner" README.md CHANGELOG.md LICENSE-* "$folder"
git ls-files -z docs | xargs -0 cp --parents -t "$folder"
# With no crate beside it, a manifest's library is the one in its own folder.
for manifest in problems/*/problem.toml; do
    problem=$(dirname "$manifest")
    library=$(sed -n '/^\[plugin\]/,/^$/s/^name = "\(.*\)"/\1/p' "$manifest")
    git ls-files -z "$problem" | xargs -0 cp --parents -t "$folder"
    cp "$built/lib${library//-/_}.so" "$folder/$problem"
done
for shell in bash zsh fish; do
    "$built/runner" completions "$shell" >"$folder/completions/runner.$shell"
done

tar --create --gzip --file "$out/$name.tar.gz" --directory "$staging" \
    --sort=name --owner=0 --group=0 --numeric-owner "$name"
(cd "$out" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$out/$name.tar.gz"
