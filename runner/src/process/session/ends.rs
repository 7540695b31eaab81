//! The pipes of a program that is about to start.

use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{OFlags, fcntl_setfl};

use crate::process::Duplex;

pub struct Ends {
    pub(super) its_stdin: OwnedFd,
    pub(super) its_stdout: OwnedFd,
    pub(super) ours: Duplex,
}

impl Ends {
    /// For a program that talks to us.
    pub fn to_us() -> io::Result<Self> {
        let ((its_stdin, to_it), (from_it, its_stdout)) = (io::pipe()?, io::pipe()?);
        fcntl_setfl(&to_it, OFlags::NONBLOCK)?;
        let ours = Duplex::new(from_it.into(), Some(to_it.into()));
        Ok(Self { its_stdin: its_stdin.into(), its_stdout: its_stdout.into(), ours })
    }

    /// For a solver and an interactor that talk to each other. We keep both reading ends, so that
    /// neither gets SIGPIPE, and we decide when the interactor's input ends. We must write nothing.
    pub fn joined() -> io::Result<[Self; 2]> {
        let ((queries, ask), (replies, answer)) = (io::pipe()?, io::pipe()?);
        let solver = Self {
            its_stdin: replies.try_clone()?.into(),
            its_stdout: ask.try_clone()?.into(),
            ours: Duplex::new(queries.try_clone()?.into(), None),
        };
        let ours = Duplex::new(replies.into(), Some(ask.into()));
        Ok([solver, Self { its_stdin: queries.into(), its_stdout: answer.into(), ours }])
    }
}
