//! The host's side of the boundary.

use std::ffi::c_void;

use super::{
    Bytes, FINAL_INPUT, FORCE_LIMIT, RawHost, RawOutcome, RawRequest, TRANSCRIPT, Table, VERSION,
};
use crate::host::{Baton, Host, Outcome, Received, Request, Status, Topic};

/// A plugin's table, known to be of our version.
#[derive(Clone, Copy)]
pub struct Library(&'static Table);

/// A table that this version of the ABI cannot call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mismatch {
    /// The version that the table claims.
    pub version: u32,
}

impl Library {
    /// Checks a table's version and size.
    ///
    /// # Safety
    /// `table` must point to two `u32`s that live for ever. If they are our version and a large
    /// enough size, it must be a [`Table`] that keeps its contract.
    pub unsafe fn new(table: *const Table) -> Result<Self, Mismatch> {
        // SAFETY: the caller's promise; nothing further is read until these two are checked.
        let [version, size] = unsafe { table.cast::<[u32; 2]>().read() };
        if version != VERSION || (size as usize) < size_of::<Table>() {
            return Err(Mismatch { version });
        }
        // SAFETY: the caller's promise, now that the version and size are right.
        Ok(Self(unsafe { &*table }))
    }

    /// Calls the plugin. If `host` panics, the process aborts.
    pub fn call(self, request: &Request, host: &mut dyn Host, baton: &Baton) -> Outcome {
        let flag = |set: bool, bit: u64| if set { bit } else { 0 };
        let raw_request = RawRequest {
            size: size_of::<RawRequest>() as u32,
            operation: request.operation as u32,
            flags: flag(request.force_limit, FORCE_LIMIT)
                | flag(request.transcript, TRANSCRIPT)
                | flag(request.final_input, FINAL_INPUT),
            query_limit: request.query_limit,
            input: Bytes::new(request.input),
            oracle: Bytes::new(request.oracle),
            strategy: Bytes::new(request.strategy),
            generator: Bytes::new(request.generator),
        };
        let mut context = Context { host, outcome: None };
        let raw_host = RawHost {
            size: size_of::<RawHost>() as u32,
            context: (&raw mut context).cast(),
            baton,
            draw,
            param,
            read,
            write,
            close,
            emit,
            finish,
        };
        // SAFETY: `new` checked the table, and all that is borrowed here outlives the call.
        unsafe { (self.0.call)(&raw_request, &raw_host) };
        let silent = || Outcome::new(Status::Failed, "the library returned no result");
        context.outcome.unwrap_or_else(silent)
    }
}

struct Context<'a> {
    host: &'a mut dyn Host,
    outcome: Option<Outcome>,
}

/// # Safety
/// `pointer` must be the context of a call in progress, with no other callback running. The
/// contract of `Table::call` gives that to each callback below, and keeps their arguments valid.
unsafe fn context<'a>(pointer: *mut c_void) -> &'a mut Context<'a> {
    // SAFETY: the caller's promise.
    unsafe { &mut *pointer.cast() }
}

unsafe extern "C" fn draw(pointer: *mut c_void, max: u64) -> u64 {
    // SAFETY: see `context`.
    unsafe { context(pointer) }.host.draw(max)
}

unsafe extern "C" fn param(pointer: *mut c_void, name: Bytes, value: *mut i64) -> bool {
    // SAFETY: see `context`.
    let (context, name, value) = unsafe { (context(pointer), name.slice(), &mut *value) };
    let found = context.host.param(&String::from_utf8_lossy(name));
    found.map(|found| *value = found).is_some()
}

unsafe extern "C" fn read(pointer: *mut c_void, start: *mut u8, len: usize) -> isize {
    // SAFETY: see `context`.
    let (context, buffer) =
        unsafe { (context(pointer), std::slice::from_raw_parts_mut(start, len)) };
    match context.host.read(buffer) {
        Received::Bytes(count) => count as isize,
        Received::End => 0,
        Received::Cut => -1,
    }
}

unsafe extern "C" fn write(pointer: *mut c_void, bytes: Bytes) {
    // SAFETY: see `context`.
    unsafe { context(pointer).host.write(bytes.slice()) }
}

unsafe extern "C" fn close(pointer: *mut c_void) {
    // SAFETY: see `context`.
    unsafe { context(pointer) }.host.close();
}

unsafe extern "C" fn emit(pointer: *mut c_void, topic: u32, bytes: Bytes) {
    if let Some(topic) = Topic::from_number(topic) {
        // SAFETY: see `context`.
        unsafe { context(pointer).host.emit(topic, bytes.slice()) }
    }
}

unsafe extern "C" fn finish(pointer: *mut c_void, raw: *const RawOutcome) {
    // SAFETY: see `context`.
    let (context, raw, message) = unsafe { (context(pointer), &*raw, (*raw).message.slice()) };
    context.outcome = Some(Outcome {
        status: Status::from_number(raw.status).unwrap_or(Status::Failed),
        queries: raw.queries,
        query_limit: raw.query_limit,
        score: raw.score,
        message: String::from_utf8_lossy(message).into_owned(),
    });
}
