//! A process and its descendants, as `/proc` shows them. Any of them may vanish while we look, so
//! what cannot be read counts as gone.

use std::fs::{self, File};
use std::io::Read;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use rustix::time::{ClockId, clock_gettime};

/// A process id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Process(pub u32);

/// One process with its threads.
pub(super) struct Member {
    pub process: Process,
    pub threads: Vec<u32>,
}

/// The fields that we use of a `stat` file; see proc_pid_stat(5).
pub(super) struct Stat {
    pub state: u8,
    /// The CPU time of the children that it has waited for.
    pub reaped_cpu: Duration,
    pub resident_bytes: u64,
}

pub fn own_cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// Reads a small file of `/proc`, without the size probes of `fs::read`.
pub(super) fn read(path: String) -> Option<String> {
    let mut text = String::with_capacity(1024);
    File::open(path).ok()?.take(u64::MAX).read_to_string(&mut text).ok()?;
    Some(text)
}

impl Process {
    /// The CPU time of all its threads, to the nanosecond.
    pub fn cpu_time(self) -> Option<Duration> {
        let mut clock = 0;
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: each call only writes to the local that it is given.
        let read = unsafe {
            libc::clock_getcpuclockid(self.0 as _, &mut clock) == 0
                && libc::clock_gettime(clock, &mut time) == 0
        };
        read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    /// Whether its main thread sleeps, and its resident bytes.
    pub fn asleep_and_resident(self) -> Option<(bool, u64)> {
        self.stat(self.0).map(|stat| (stat.state == b'S', stat.resident_bytes))
    }

    pub(super) fn stat(self, thread: u32) -> Option<Stat> {
        let mut buffer = [0; 1024];
        let mut file = File::open(format!("/proc/{}/task/{thread}/stat", self.0)).ok()?;
        let length = file.read(&mut buffer).ok()?;
        // The name before the last parenthesis is the program's to choose, and may be any bytes.
        let after_name = buffer[..length].rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<_> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = (field(16)? + field(17)?) as f64;
        Some(Stat {
            state: *fields.first()?.as_bytes().first()?,
            reaped_cpu: Duration::from_secs_f64(
                ticks / rustix::param::clock_ticks_per_second() as f64,
            ),
            resident_bytes: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// Its resident bytes, with each shared page divided among those who share it.
    pub(super) fn proportional_bytes(self, thread: u32) -> Option<u64> {
        kib_field(&read(format!("/proc/{}/task/{thread}/smaps_rollup", self.0))?, "Pss:")
    }

    pub(super) fn peak_bytes(self) -> Option<u64> {
        kib_field(&read(format!("/proc/{}/status", self.0))?, "VmHWM:")
    }

    /// The bytes that it has read and written, with all the children that it has waited for.
    pub(super) fn traffic(self) -> Option<u64> {
        let counts = read(format!("/proc/{}/io", self.0))?;
        Some(field(&counts, "rchar:")? + field(&counts, "wchar:")?)
    }

    /// All its descendants, each after its parent.
    pub(super) fn descendants(self) -> Vec<Member> {
        let mut found = vec![self.member()];
        let mut next = 0;
        while let Some(parent) = found.get(next) {
            let lists = parent.threads.iter().filter_map(|thread| {
                read(format!("/proc/{}/task/{thread}/children", parent.process.0))
            });
            let children = lists.collect::<Vec<_>>().join(" ");
            let children = children.split_whitespace().filter_map(|id| id.parse().ok());
            found.extend(children.map(|id| Self(id).member()));
            next += 1;
        }
        found.split_off(1)
    }

    fn member(self) -> Member {
        let entries =
            fs::read_dir(format!("/proc/{}/task", self.0)).into_iter().flatten().flatten();
        let threads = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        Member { process: self, threads: threads.collect() }
    }

    pub(super) fn kill(self) {
        if let Some(pid) = Pid::from_raw(self.0 as i32) {
            // It fails only if the process is gone already.
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}

fn kib_field(text: &str, name: &str) -> Option<u64> {
    Some(field(text, name)? * 1024)
}

fn field(text: &str, name: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(name))?;
    value.split_whitespace().next()?.parse().ok()
}
