//! The library's side of the boundary.

use super::{Bytes, FINAL_INPUT, FORCE_LIMIT, RawHost, RawOutcome, RawRequest, TRANSCRIPT};
use crate::host::{Host, Operation, Outcome, Received, Request, Status, Topic};
use crate::{Plugin, Problem, panics};

/// The body of [`Table::call`](super::Table::call), for [`export!`](crate::export).
///
/// # Safety
/// `request` and `host` must keep that function's contract.
#[doc(hidden)]
pub unsafe fn serve<P: Problem>(
    make: impl FnOnce() -> Plugin<P>,
    request: *const RawRequest,
    host: *const RawHost,
) {
    // SAFETY: both, and all that they point to, are valid until this call returns.
    let (request, host, baton) = unsafe { (decode(&*request), &*host, &*(*host).baton) };
    let outcome = match (request, panics::catch(make)) {
        (Some(request), Ok(plugin)) => plugin.call(&request, &mut Callbacks(host), baton),
        (None, _) => Outcome::new(Status::Failed, "the library is too old for this: rebuild it"),
        (_, Err(panic)) => Outcome::new(Status::Failed, format!("the plugin {panic}")),
    };
    let raw = RawOutcome {
        size: size_of::<RawOutcome>() as u32,
        status: outcome.status as u32,
        queries: outcome.queries,
        query_limit: outcome.query_limit,
        score: outcome.score,
        message: Bytes::new(&outcome.message),
    };
    // SAFETY: the host's own context, and `outcome` outlives the callback.
    unsafe { (host.finish)(host.context, &raw) }
}

/// # Safety
/// The request's bytes must live as long as it does.
unsafe fn decode(raw: &RawRequest) -> Option<Request<'_>> {
    // SAFETY: the caller's promise.
    let bytes = |borrowed: Bytes| unsafe { borrowed.slice() };
    Some(Request {
        operation: Operation::from_number(raw.operation)?,
        input: bytes(raw.input),
        oracle: str::from_utf8(bytes(raw.oracle)).ok()?,
        strategy: str::from_utf8(bytes(raw.strategy)).ok()?,
        generator: str::from_utf8(bytes(raw.generator)).ok()?,
        query_limit: raw.query_limit,
        force_limit: raw.flags & FORCE_LIMIT != 0,
        transcript: raw.flags & TRANSCRIPT != 0,
        final_input: raw.flags & FINAL_INPUT != 0,
    })
}

/// Exists only during a call, which is when the callbacks and their context are valid.
struct Callbacks<'a>(&'a RawHost);

impl Host for Callbacks<'_> {
    #[inline]
    fn draw(&mut self, max: u64) -> u64 {
        // SAFETY: see the type.
        unsafe { (self.0.draw)(self.0.context, max) }
    }

    fn param(&mut self, name: &str) -> Option<i64> {
        let mut value = 0;
        // SAFETY: see the type; `name` and `value` outlive the callback.
        unsafe { (self.0.param)(self.0.context, Bytes::new(name), &mut value) }.then_some(value)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Received {
        // SAFETY: see the type; the host stores at most `buffer.len()` bytes.
        match unsafe { (self.0.read)(self.0.context, buffer.as_mut_ptr(), buffer.len()) } {
            ..0 => Received::Cut,
            0 => Received::End,
            count => Received::Bytes(count as usize),
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        // SAFETY: see the type; `bytes` outlives the callback.
        unsafe { (self.0.write)(self.0.context, Bytes::new(bytes)) }
    }

    fn close(&mut self) {
        // SAFETY: see the type.
        unsafe { (self.0.close)(self.0.context) }
    }

    fn emit(&mut self, topic: Topic, bytes: &[u8]) {
        // SAFETY: see the type; `bytes` outlives the callback.
        unsafe { (self.0.emit)(self.0.context, topic as u32, Bytes::new(bytes)) }
    }
}
