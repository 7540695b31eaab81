#!/usr/bin/env bash
# Installs the last commit in each of three ways: from a git URL, from the packaged crates, and from
# the release archive. With every source deleted, each runner must then play a bundled problem, and
# make, play and check a new one. It takes three release builds, so .ci/run leaves it out.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
# Cargo names its own copies of a git source after this.
clone=$work/querent-install-test-${work##*.}
cargo_git=${CARGO_HOME:-$HOME/.cargo}/git
trap 'rm -rf "$work" "$cargo_git"/{db,checkouts}/"${clone##*/}"-*' EXIT
# One folder for all three builds. It is not the checkout's, whose libraries they would overwrite.
target=$root/target/install-test

step() {
    printf '\n== %s\n' "$*"
}

install_from_git() {
    cargo install --quiet --locked --git "file://$clone" querent-runner \
        --root "$work/git" --target-dir "$target"
}

install_from_packages() {
    # In a fresh folder, or cargo would verify against its copies of an earlier run's packages.
    (cd "$clone" && cargo package --quiet --workspace --locked --target-dir "$work/packaging")
    mkdir "$work/crates"
    local patches=() crate name
    for crate in "$work"/packaging/package/*.crate; do
        name=$(basename "$crate" .crate)
        tar --extract --file "$crate" --directory "$work/crates"
        ls "$work/crates/$name"/{README.md,LICENSE-MIT,LICENSE-APACHE} >/dev/null
        [[ $name == querent-runner-* ]] ||
            patches+=(--config "patch.crates-io.${name%-*}.path='$work/crates/$name'")
    done
    cargo install --quiet --path "$work"/crates/querent-runner-* "${patches[@]}" \
        --root "$work/packages" --target-dir "$target"
}

install_from_archive() {
    local archive
    archive=$(CARGO_TARGET_DIR=$target "$clone/.ci/archive.sh" "$work/dist")
    mkdir -p "$work/archive/bin"
    tar --extract --file "$archive" --directory "$work/archive/bin" --strip-components=1
}

# Uses the runner that was installed this way, as a new user in an empty folder. Its own problems
# must come from `source`.
use() (
    way=$1 source=$2
    mkdir "$work/$way/empty"
    cd "$work/$way/empty"
    unset RUNNER_PROBLEMS CARGO_TARGET_DIR
    export PATH=$work/$way/bin:$PATH CARGO_NET_OFFLINE=true
    export XDG_CACHE_HOME=$work/$way/cache XDG_DATA_HOME=$work/$way/data
    [[ $(runner list --json | grep -cF "\"source\":\"$source") == 3 ]]
    runner play lcs --strategy insertion
    runner play thowwar >/dev/null
    runner play ternary >/dev/null
    runner new coins
    runner play coins
    runner check coins
)

git clone --quiet "$root" "$clone"
git -C "$clone" checkout --quiet -B tested "$(git -C "$root" rev-parse HEAD)"
for way in packages git archive; do
    step "Installing: $way"
    "install_from_$way"
done
rm -rf "$clone" "$work"/{crates,packaging,dist} "$cargo_git"/{db,checkouts}/"${clone##*/}"-*

step "Using the runner from the packages"
use packages bundled
step "Using the runner from git"
use git bundled
step "Using the runner from the archive"
use archive "$work/archive/bin/problems/"
step "All three ways work"
