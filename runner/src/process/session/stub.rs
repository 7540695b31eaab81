//! What a testing tool starts in the solver's place.
//!
//! It is a script that only lends us the pipes that the tool gave it. So the real solver keeps its
//! own keeper, limits and confinement, and we relay between the two as for any interactor.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use rustix::fs::{Mode, OFlags, mkfifoat, open};

use crate::base::words::{shell_words, word};
use crate::process::{Duplex, Process, Session, TICK, make_executable, wait_for_any};

pub struct Stub {
    /// The script writes its process id to the one, and ends when the other is closed.
    started: File,
    release: File,
}

impl Stub {
    /// Writes the script. The tool must be able to write in `folder`.
    pub fn create(script: &Path, folder: &Path) -> io::Result<Self> {
        let paths = [".started", ".release"].map(|name| folder.join(name));
        let [started, release] = paths.each_ref().map(|path| {
            mkfifoat(rustix::fs::CWD, path, Mode::RUSR | Mode::WUSR)?;
            File::options().read(true).write(true).open(path)
        });
        let [to, from] = paths.map(|path| shell_words(&[word(path)]));
        let text = format!(
            "#!/bin/sh\nexec 4<&0 5>&1 <{from} >{to}\necho $$\nread go\nexec 4<&- 5>&-\nread end\nexit 0\n"
        );
        fs::write(script, text)?;
        make_executable(script)?;
        Ok(Self { started: started?, release: release? })
    }

    /// Waits for the tool to start the script, and says whether it has.
    pub fn attach(mut self, tool: &mut Session) -> io::Result<bool> {
        tool.keeper.started()?;
        while !wait_for_any(&[self.started.as_fd(), tool.keeper.as_fd()], TICK)?[0] {
            if wait_for_any(&[tool.keeper.as_fd()], Duration::ZERO)?[0]
                || tool.age() > tool.wall_limit
            {
                return Ok(false);
            }
        }
        let mut line = [0; 32];
        let length = self.started.read(&mut line)?;
        let id = String::from_utf8_lossy(&line[..length]).trim().parse().map(Process);
        let family = tool.keeper.family();
        let stub = family.iter().find(|member| Ok(member.process) == id);
        let stub = stub
            .ok_or_else(|| io::Error::other("the testing tool ended the solver as it started"))?
            .process;
        let (from_tool, to_tool) = (
            pipe_of(stub, 4, OFlags::RDONLY)?,
            pipe_of(stub, 5, OFlags::WRONLY | OFlags::NONBLOCK)?,
        );
        tool.stdin_inode = rustix::fs::fstat(&to_tool)?.st_ino;
        tool.unread = Some(pipe_of(stub, 5, OFlags::RDONLY)?);
        tool.pipes = Duplex::new(from_tool, Some(to_tool));
        self.release.write_all(b"\n")?;
        tool.stub = Some(self.release);
        Ok(true)
    }
}

/// Opens another's descriptor again. Anything but a nameless pipe could be a file that it may not use.
fn pipe_of(owner: Process, number: u32, flags: OFlags) -> io::Result<OwnedFd> {
    let held = open(
        format!("/proc/{}/fd/{number}", owner.0),
        OFlags::PATH | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    let ours = format!("/proc/self/fd/{}", held.as_raw_fd());
    match fs::read_link(&ours)?.to_string_lossy().starts_with("pipe:") {
        true => Ok(open(ours, flags | OFlags::CLOEXEC, Mode::empty())?),
        false => Err(io::Error::other(
            "the testing tool must give the solver a pipe for stdin and one for stdout",
        )),
    }
}
