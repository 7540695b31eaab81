//! `include_dir!` does not notice a file that is added, so cargo must watch the folders.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
