//! Finding problems, and reading each format into a [`Problem`](crate::model::Problem).
//!
//! Nothing here builds or runs a program.

mod archive;
mod command;
mod discovery;
mod folder;
mod icpc;
mod lone;
pub mod manifest;
mod package;
mod polygon;
mod root;

pub use discovery::{discover, find, find_apart_from};
pub use folder::inputs_in;
pub use lone::{Lone, person, without_judge};
pub use manifest::with_files_on_disk;
