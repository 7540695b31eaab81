//! A worker's own loop.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::interactor::Referee;
use super::plugin_jobs::{Worker, describe};
use super::starter::Starter;
use super::{Done, Greeting, Job, Judge, Names};
use crate::Result;
use crate::process::{Board, Duplex, Link, Placement, become_worker};

/// A worker replies after this long with what it has, and the rest of its batch is dealt again.
const TIME_SLICE: Duration = Duration::from_millis(25);

/// The `main` of a worker. It returns when the runner hangs up.
pub fn serve() -> Result<()> {
    let mut link = become_worker()?;
    let Ok((greeting, files)) = link.receive::<Greeting>() else { return Ok(()) };
    let mut files = files.into_iter();
    let board = Board::open(files.next().ok_or("too many open files")?)?;
    let stdio =
        files.next().zip(files.next()).map(|(input, output)| Duplex::borrowing(input, output));
    let placement = Placement::new(greeting.runner_core, greeting.slot, greeting.workers);
    let setup = greeting.setup;
    let starter = Starter::new(placement, setup.confinement);
    match &setup.judge {
        Judge::Plugin(location) => {
            let loaded = location.load().map_err(|error| error.to_string());
            let names = loaded.clone().and_then(|library| describe(library, &board));
            if let (Ok(()), Ok(library)) = (link.send(&names, &[]), loaded) {
                let mut worker = Worker { library, setup: &setup, board: &board, starter, stdio };
                work(link, &board, |job| worker.attempt(job));
            }
        }
        Judge::Interactor(interactor) => {
            let referee = Referee::new(interactor, &setup, starter, stdio);
            let names = referee.as_ref().map(|_| Names::default()).map_err(ToString::to_string);
            if let (Ok(()), Ok(mut referee)) = (link.send(&names, &[]), referee) {
                // Only keepers' programs can overrun here, and they have limits of their own.
                board.waiting.store(true, Ordering::Relaxed);
                work(link, &board, |job| referee.run(job));
            }
        }
    }
    Ok(())
}

/// Does each batch of jobs, until the runner hangs up.
fn work(mut link: Link, board: &Board, mut run: impl FnMut(&Job) -> Done) {
    while let Ok((jobs, _)) = link.receive::<Vec<Job>>() {
        let began = Instant::now();
        let mut results = Vec::with_capacity(jobs.len());
        for (index, job) in jobs.iter().enumerate() {
            board.job.store(index, Ordering::Relaxed);
            results.push(run(job));
            if began.elapsed() > TIME_SLICE {
                break;
            }
        }
        board.waiting.store(true, Ordering::Relaxed);
        if link.send(&results, &[]).is_err() {
            break;
        }
    }
}
