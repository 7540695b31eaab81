//! Counting what a program and its descendants use, and ending them all.

use std::collections::HashMap;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::scratch;
use crate::process::tree::Member;
use crate::process::{Breach, Caps, Ending, Exit, MAX_TASKS, Process};

const LOOKS_PER_DISK_CHECK: u32 = 5;

pub(super) struct Meter<'a> {
    main: Process,
    caps: Caps,
    fresh_folder: Option<&'a Path>,
    looks: u32,
    breach: Option<Breach>,
    exit: Option<Exit>,
    /// Of the processes that we have waited for, with all that they had waited for.
    reaped_cpu: Duration,
    /// Each process's own time when it was last seen. Nobody waits for the children of a process
    /// that ignores SIGCHLD, so their time shows only here.
    seen_cpu: HashMap<Process, Duration>,
    cpu: Duration,
    last_resident: u64,
    peak_bytes: u64,
}

enum Reaped {
    One,
    NoneYet,
    NoChildren,
}

impl<'a> Meter<'a> {
    pub fn new(main: Process, caps: Caps, fresh_folder: Option<&'a Path>) -> Self {
        Self {
            main,
            caps,
            fresh_folder,
            looks: 0,
            breach: None,
            exit: None,
            reaped_cpu: Duration::ZERO,
            seen_cpu: HashMap::new(),
            cpu: Duration::ZERO,
            last_resident: 0,
            peak_bytes: 0,
        }
    }

    /// Takes one look at the running program.
    pub fn over_a_cap(&mut self) -> bool {
        while let Reaped::One = self.reap() {}
        let family = own_process().descendants();
        let (mut cpu, mut resident, mut tasks) = (self.reaped_cpu, 0, 0);
        // Parents come first, so a child that is reaped meanwhile is missed, never counted twice.
        for Member { process, threads } in &family {
            // The last thread, because a main thread that has exited shows no memory.
            let stat = threads.last().and_then(|&thread| process.stat(thread));
            if let (Some(stat), Some(own_cpu)) = (stat, process.cpu_time()) {
                self.seen_cpu.insert(*process, own_cpu);
                cpu += own_cpu + stat.reaped_cpu;
                resident += stat.resident_bytes;
                tasks += threads.len();
            }
        }
        self.cpu = self.cpu.max(cpu).max(self.seen_cpu.values().sum());
        if family.len() > 1 {
            resident = self.shared_resident(&family, resident);
        }
        self.peak_bytes = self.peak_bytes.max(resident);
        self.looks += 1;
        let check_disk =
            self.fresh_folder.filter(|_| self.looks.is_multiple_of(LOOKS_PER_DISK_CHECK));
        self.breach = self.measured_breach().or(if tasks > MAX_TASKS {
            Some(Breach::Tasks)
        } else {
            check_disk
                .filter(|folder| scratch::exceeds(folder, self.caps.file_bytes))
                .map(|_| Breach::Disk)
        });
        self.breach.is_some()
    }

    /// Processes share pages after a fork, so their plain sum is only an upper bound. The true sum is
    /// slow to get, and matters only past the cap. Each one's own peak is learnt when it is reaped.
    fn shared_resident(&mut self, family: &[Member], upper_bound: u64) -> u64 {
        let share = |member: &Member| member.process.proportional_bytes(*member.threads.last()?);
        let now = match upper_bound > self.caps.memory_bytes {
            true => family.iter().filter_map(share).sum(),
            false => 0,
        };
        // A child shows all of its parent's memory between `vfork` and `exec`, so it must last.
        now.min(std::mem::replace(&mut self.last_resident, now))
    }

    fn measured_breach(&self) -> Option<Breach> {
        // A child's peak starts at its parent's, so a figure within ours says nothing about it.
        let is_its_own = || own_process().peak_bytes().is_none_or(|ours| self.peak_bytes > ours);
        if self.cpu > self.caps.cpu {
            Some(Breach::Cpu)
        } else {
            (self.peak_bytes > self.caps.memory_bytes && is_its_own()).then_some(Breach::Memory)
        }
    }

    /// Kills and reaps every descendant. The ending has no stderr yet.
    pub fn kill_all(mut self) -> Ending {
        while self.exit.is_none() && matches!(self.reap(), Reaped::One) {}
        let killed = self.exit.is_none();
        if let (true, Some(group)) = (killed, Pid::from_raw(self.main.0 as i32)) {
            // One stroke for all that stayed in the group, however fast they fork.
            let _ = kill_process_group(group, Signal::KILL);
        }
        loop {
            match self.reap() {
                Reaped::One => {}
                Reaped::NoChildren => break,
                Reaped::NoneYet => {
                    own_process().descendants().iter().for_each(|member| member.process.kill());
                    // The list can miss a child that is being adopted, so waiting could be for ever.
                    std::thread::sleep(Duration::from_micros(50));
                }
            }
        }
        self.cpu = self.cpu.max(self.reaped_cpu);
        Ending {
            exit: match self.exit {
                Some(Exit::Signal(libc::SIGKILL)) if killed => Exit::Stopped,
                exit => exit.unwrap_or(Exit::Stopped),
            },
            breach: self.breach.or_else(|| self.measured_breach()),
            cpu: self.cpu,
            peak_kib: self.peak_bytes / 1024,
            stderr: String::new(),
        }
    }

    /// Reaps a child that has ended, without waiting.
    fn reap(&mut self) -> Reaped {
        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, and the call only writes to these two locals.
        let (id, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage), usage)
        };
        match id {
            ..0 => return Reaped::NoChildren,
            0 => return Reaped::NoneYet,
            _ if id as u32 == self.main.0 => self.exit = Some(ExitStatus::from_raw(status).into()),
            _ => {}
        }
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.reaped_cpu += time(usage.ru_utime) + time(usage.ru_stime);
        self.peak_bytes = self.peak_bytes.max(usage.ru_maxrss as u64 * 1024);
        Reaped::One
    }
}

fn own_process() -> Process {
    Process(std::process::id())
}
