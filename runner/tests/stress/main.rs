//! Sweeps, and the searches of `runner stress`.

#[path = "../support/mod.rs"]
mod support;

mod adversaries;
mod failures;
mod sweeps;
mod worst;

use std::fs;
use std::sync::LazyLock;

use serde_json::Value;
use support::{Desk, fixture, plugin_library};

static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| plugin_library("order", "stress/plugin.rs"));

/// A desk with the problem `./order`.
fn desk_with_order() -> Desk {
    let desk = Desk::new();
    desk.write("order/problem.toml", fs::read(fixture("stress/problem.toml")).unwrap());
    desk.write("order/liborder.so", &*LIBRARY);
    desk
}

/// A desk with `sol.c`, which solves `lcs` unless this C expression holds.
fn desk_with_fault(fault: &str) -> Desk {
    let (desk, source) = (Desk::new(), fs::read_to_string(fixture("stress/lcs.c")).unwrap());
    desk.write("sol.c", format!("#define FAULT {fault}\n{source}"));
    desk
}

/// The result of a search. The arguments should bound its tries, so that no clock decides it.
#[track_caller]
fn stress(desk: &Desk, arguments: &str, code: i32) -> Value {
    desk.run(&format!("stress {arguments} --seed 1 --json")).exits(code).lines("stress").remove(0)
}
