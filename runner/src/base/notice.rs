//! Notes and progress. The layers that do the work print nothing, and hand these to a listener.

use std::sync::OnceLock;

pub trait Listener: Sync {
    fn note(&self, message: &str);

    /// Some work begins, and lasts until its gauge is dropped. `total` is its steps, if known.
    fn begin(&self, activity: &'static str, total: Option<usize>) -> Box<dyn Gauge>;
}

pub trait Gauge: Send + Sync {
    fn advance(&self);

    /// Says how the work stands.
    fn show(&self, status: String);
}

static LISTENER: OnceLock<&dyn Listener> = OnceLock::new();

/// The first listener is the only one.
pub fn listen(listener: &'static dyn Listener) {
    LISTENER.get_or_init(|| listener);
}

/// Something that the user should know, and that is no error.
pub fn note(message: impl AsRef<str>) {
    LISTENER.get().inspect(|listener| listener.note(message.as_ref()));
}

#[derive(Default)]
pub struct Progress(Option<Box<dyn Gauge>>);

impl Progress {
    pub fn new(activity: &'static str, total: impl Into<Option<usize>>) -> Self {
        Self(LISTENER.get().map(|listener| listener.begin(activity, total.into())))
    }

    pub fn advance(&self) {
        self.0.iter().for_each(|gauge| gauge.advance());
    }

    pub fn show(&self, status: String) {
        self.0.as_ref().inspect(|gauge| gauge.show(status));
    }
}
