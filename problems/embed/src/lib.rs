//! An exported package carries its problem's shared library, so an installed runner must too.
//!
//! Cargo builds every crate type of a dependency, but stable Rust has no way to name the `cdylib`
//! (artifact dependencies will be one). It lies beside the `rlib` on rustc's command line, which
//! only a procedural macro can see.

use std::path::{self, Path};

use proc_macro::TokenStream;

/// `shared_library!(name)` is the file of that dependency, as an `Option<&'static [u8]>`. It is
/// `None` under `cargo check`, and for a target that has no shared libraries.
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    let prefix = format!("{name}=");
    let library = std::env::args_os().find_map(|argument| {
        let rlib = argument.to_str()?.strip_prefix(&prefix)?.strip_suffix(".rlib")?;
        path::absolute(Path::new(&format!("{rlib}.so"))).ok().filter(|file| file.is_file())
    });
    let code = library.map_or("None".into(), |file| format!("Some(include_bytes!({file:?}))"));
    code.parse().expect("the code is valid")
}
