//! The C ABI between a host and a plugin's library.
//!
//! A library exports one data symbol, `querent_plugin_<crate name>`, a [`Table`]. No Rust type and
//! no ownership crosses the boundary: bytes are borrowed for the length of a call, and a panic never
//! leaves the library. A library is never unloaded.
//!
//! Within one [`VERSION`], fields are only ever added at the end of a struct, whose `size` says
//! whether they are there, and enums only gain numbers. [`host`](crate::host) gives their meanings.

#![allow(unsafe_code)]

mod caller;
mod guest;

use std::ffi::c_void;

pub use caller::{Library, Mismatch};
pub use guest::serve;

use crate::host::Baton;

/// Changes only if a library built before can no longer be called.
pub const VERSION: u32 = 1;

/// What precedes the crate's name in the exported symbol.
pub const SYMBOL_PREFIX: &str = "querent_plugin_";

/// A library's entry point.
#[repr(C)]
pub struct Table {
    /// The [`VERSION`] that the library was built for. It stays first in every version.
    pub version: u32,
    /// The size of this struct in bytes.
    pub size: u32,
    /// Serves one request, then calls `finish` exactly once and returns. Both pointers stay valid
    /// until then. Callbacks are made only on the calling thread, one at a time.
    pub call: unsafe extern "C" fn(request: *const RawRequest, host: *const RawHost),
}

/// Borrowed bytes. `start` is never null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    /// The first byte.
    pub start: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// A [`Request`](crate::host::Request). Names are UTF-8.
#[repr(C)]
pub struct RawRequest {
    /// The size of this struct in bytes.
    pub size: u32,
    /// An [`Operation`](crate::host::Operation). An unknown one ends as `Failed`.
    pub operation: u32,
    /// A sum of [`FORCE_LIMIT`], [`TRANSCRIPT`] and [`FINAL_INPUT`]. Other bits are ignored.
    pub flags: u64,
    /// The most queries for one test; all ones for no limit.
    pub query_limit: u64,
    /// The text of the input file.
    pub input: Bytes,
    /// The oracle's name.
    pub oracle: Bytes,
    /// The strategy's name.
    pub strategy: Bytes,
    /// The generator's name.
    pub generator: Bytes,
}

/// The request's limit replaces the problem's own.
pub const FORCE_LIMIT: u64 = 1;
/// Emit the transcript.
pub const TRANSCRIPT: u64 = 2;
/// Emit the input that an adversary ends on.
pub const FINAL_INPUT: u64 = 4;

/// A [`Host`](crate::host::Host). Each callback takes `context` first, and keeps no pointer.
#[repr(C)]
pub struct RawHost {
    /// The size of this struct in bytes.
    pub size: u32,
    /// Opaque to the library.
    pub context: *mut c_void,
    /// A 32-bit word that the library atomically sets to 1 while a strategy's code runs, else 0.
    pub baton: *const Baton,
    /// Returns a random number in `0..=max`.
    pub draw: unsafe extern "C" fn(*mut c_void, max: u64) -> u64,
    /// Stores a generator parameter's value and returns true, if there is one of that name.
    pub param: unsafe extern "C" fn(*mut c_void, name: Bytes, value: *mut i64) -> bool,
    /// Waits for the other side. Returns the bytes stored, 0 at a clean end, or -1 at any other.
    pub read: unsafe extern "C" fn(*mut c_void, buffer: *mut u8, capacity: usize) -> isize,
    /// Queues bytes for the other side, to be delivered by the next `read` or `close`.
    pub write: unsafe extern "C" fn(*mut c_void, bytes: Bytes),
    /// Says that nothing more will be written.
    pub close: unsafe extern "C" fn(*mut c_void),
    /// Hands over bytes on a [`Topic`](crate::host::Topic). The host ignores unknown topics.
    pub emit: unsafe extern "C" fn(*mut c_void, topic: u32, bytes: Bytes),
    /// Hands over the result. No callback may follow.
    pub finish: unsafe extern "C" fn(*mut c_void, outcome: *const RawOutcome),
}

/// An [`Outcome`](crate::host::Outcome).
#[repr(C)]
pub struct RawOutcome {
    /// The size of this struct in bytes.
    pub size: u32,
    /// A [`Status`](crate::host::Status). The host takes an unknown one as `Failed`.
    pub status: u32,
    /// The most queries that any one test used.
    pub queries: u64,
    /// The limit of that test; all ones for none.
    pub query_limit: u64,
    /// From 0 to 1.
    pub score: f64,
    /// The explanation, in UTF-8.
    pub message: Bytes,
}

impl Bytes {
    fn new(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let bytes = bytes.as_ref();
        let (start, len) = (bytes.as_ptr(), bytes.len());
        Self { start, len }
    }

    /// # Safety
    /// The bytes must stay valid and unchanged for `'a`.
    unsafe fn slice<'a>(self) -> &'a [u8] {
        // SAFETY: the caller's promise, and `start` is never null.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

/// Exports a [`Plugin`](crate::Plugin) from a `cdylib` crate, as the static `PLUGIN`.
///
/// The symbol is named after the crate, so that several plugins can be linked into one program.
#[macro_export]
macro_rules! export {
    ($plugin:expr $(,)?) => {
        /// This library's entry point.
        #[unsafe(export_name = concat!("querent_plugin_", env!("CARGO_CRATE_NAME")))]
        pub static PLUGIN: $crate::abi::Table = {
            unsafe extern "C" fn call(
                request: *const $crate::abi::RawRequest,
                host: *const $crate::abi::RawHost,
            ) {
                let make = || $plugin;
                // SAFETY: the host keeps the contract of `Table::call`.
                unsafe { $crate::abi::serve(make, request, host) }
            }
            $crate::abi::Table {
                version: $crate::abi::VERSION,
                size: size_of::<$crate::abi::Table>() as u32,
                call,
            }
        };
    };
}
