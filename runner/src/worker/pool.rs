//! The runner's side of the workers: one thread that deals jobs out and collects results.

use std::io;
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::process::Child;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::queue::{Queue, Sieve};
use super::watchdog::{Overrun, Watchdog};
use super::{Done, Greeting, Job, Names, Setup};
use crate::Result;
use crate::process::{
    Board, Exit, Link, Placement, Process, Role, TICK, denial_hint, release_stdout, wait_for_any,
};
use crate::solver::Kind;

const MAX_BATCH: usize = 256;

/// Workers that are started when there is work for them, and replaced when they die.
pub struct Pool {
    setup: Setup,
    names: Names,
    workers: Vec<Option<Worker>>,
    runner_core: usize,
}

struct Worker {
    child: Child,
    link: Link,
    board: Board,
    /// Whether its reply to the greeting has been read.
    ready: bool,
    /// The jobs that it has, each with its place in the run.
    batch: Vec<(usize, Job)>,
    next_batch_size: usize,
    watchdog: Watchdog,
}

impl Pool {
    /// Loads the library in the first of up to `jobs` workers, so that a broken one is an error now.
    pub fn start(setup: Setup, jobs: usize) -> Result<Self> {
        Self::start_with(setup, jobs, false)
    }

    /// One worker that takes over our stdin and stdout, for [`Job::Judge`] or [`Job::Solve`].
    pub fn start_on_stdio(setup: Setup) -> Result<Self> {
        let pool = Self::start_with(setup, 1, true)?;
        release_stdout()?;
        Ok(pool)
    }

    fn start_with(setup: Setup, jobs: usize, with_stdio: bool) -> Result<Self> {
        let workers = (0..jobs.max(1)).map(|_| None).collect();
        let mut pool = Self {
            setup,
            names: Names::default(),
            workers,
            runner_core: Placement::current_core(),
        };
        let mut first = pool.spawn(0, with_stdio)?;
        pool.names = first.await_ready(&pool.setup)?;
        pool.workers[0] = Some(first);
        Ok(pool)
    }

    /// What the library offers.
    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    fn spawn(&self, slot: usize, with_stdio: bool) -> Result<Worker> {
        let cannot =
            |error: io::Error| format!("cannot start a worker process: {error}\nTry fewer --jobs.");
        let (board, board_file) = Board::create().map_err(cannot)?;
        let (child, link) = Role::Worker.spawn().map_err(cannot)?;
        let watchdog = Watchdog::new(Process(child.id()));
        let mut worker = Worker {
            child,
            link,
            board,
            ready: false,
            batch: Vec::new(),
            next_batch_size: 1,
            watchdog,
        };
        let (stdin, stdout) = (io::stdin(), io::stdout());
        let files = [board_file.as_fd(), stdin.as_fd(), stdout.as_fd()];
        let (setup, runner_core, workers) =
            (self.setup.clone(), self.runner_core, self.workers.len());
        let greeting = Greeting { setup, runner_core, slot, workers };
        worker.link.send(&greeting, &files[..if with_stdio { 3 } else { 1 }]).map_err(cannot)?;
        Ok(worker)
    }

    pub fn run_one(&mut self, job: Job) -> Result<Done> {
        let mut result = None;
        self.run([((), job)], |(), done| {
            result = Some(done);
            Ok(ControlFlow::Continue(()))
        })?;
        result.ok_or_else(|| "a job gave no result".into())
    }

    /// Does the jobs, and hands each one's tag and result to `deliver` in their order. Jobs are taken
    /// from the iterator only a little ahead of need. After a `Break` or an error, those that were
    /// under way are abandoned.
    pub fn run<Tag>(
        &mut self,
        jobs: impl IntoIterator<Item = (Tag, Job)>,
        deliver: impl FnMut(Tag, Done) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.run_sifted(jobs, None, deliver)
    }

    /// Like [`run`](Self::run), less the jobs that a sieve withdraws.
    pub fn run_sifted<Tag>(
        &mut self,
        jobs: impl IntoIterator<Item = (Tag, Job)>,
        sieve: Option<&dyn Sieve<Tag>>,
        deliver: impl FnMut(Tag, Done) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let result = self.work_through(Queue::new(&mut jobs.into_iter(), sieve), deliver);
        for slot in &mut self.workers {
            if let Some(worker) = slot.take_if(|worker| !worker.batch.is_empty()) {
                drop(worker);
            } else if let Some(worker) = slot {
                worker.next_batch_size = worker.next_batch_size.min(8);
            }
        }
        result
    }

    fn work_through<Tag>(
        &mut self,
        mut queue: Queue<Tag>,
        mut deliver: impl FnMut(Tag, Done) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        loop {
            // Dealing comes first, so that no worker waits while results are printed.
            self.deal(&mut queue)?;
            let mut delivered = false;
            while let Some((tag, done)) = queue.pop_finished() {
                delivered = true;
                if deliver(tag, done)?.is_break() {
                    return Ok(());
                }
            }
            let busy = self.workers.iter().flatten().filter(|worker| !worker.batch.is_empty());
            let links: Vec<_> = busy.map(|worker| worker.link.as_fd()).collect();
            match (links.is_empty(), delivered) {
                // The source may have more jobs now that it has seen results.
                (_, true) => {}
                (true, false) => return Ok(()),
                (false, false) => self.collect(wait_for_any(&links, TICK)?, &mut queue)?,
            }
        }
    }

    fn deal<Tag>(&mut self, queue: &mut Queue<Tag>) -> Result<()> {
        for slot in 0..self.workers.len() {
            let size = match &self.workers[slot] {
                Some(worker) if !worker.batch.is_empty() => continue,
                Some(worker) => worker.next_batch_size,
                None => 1,
            };
            let batch = queue.take(size.min(queue.fair_share(self.workers.len())));
            if batch.is_empty() {
                break;
            }
            let mut worker =
                self.workers[slot].take().map_or_else(|| self.spawn(slot, false), Ok)?;
            worker.board.job.store(0, Ordering::Relaxed);
            worker.watchdog.restart();
            // If it has died, waiting for its reply says how.
            let _ = worker.link.send(&batch.iter().map(|(_, job)| job).collect::<Vec<_>>(), &[]);
            worker.batch = batch;
            self.workers[slot] = Some(worker);
        }
        Ok(())
    }

    /// `spoke` has an entry for each busy worker.
    fn collect<Tag>(&mut self, spoke: Vec<bool>, queue: &mut Queue<Tag>) -> Result<()> {
        let busy = self
            .workers
            .iter_mut()
            .filter(|slot| slot.as_ref().is_some_and(|worker| !worker.batch.is_empty()));
        for (slot, spoke) in busy.zip(spoke) {
            let Some(worker) = slot else { continue };
            let overrun = match (spoke, worker.ready) {
                (true, false) => {
                    worker.await_ready(&self.setup)?;
                    continue;
                }
                (true, true) => match worker.link.receive::<Vec<Done>>() {
                    Ok((results, _)) => {
                        worker.accept(results, queue);
                        if worker.watchdog.finds_leak(&self.setup.limits) {
                            *slot = None;
                        }
                        continue;
                    }
                    Err(_) => None,
                },
                (false, _) => {
                    let index = worker.current();
                    let overrun = worker.watchdog.look(index, &worker.board, &self.setup.limits);
                    if overrun.is_none() {
                        continue;
                    }
                    overrun
                }
            };
            worker.bury(overrun, &self.setup, queue)?;
            *slot = None;
        }
        Ok(())
    }
}

impl Worker {
    fn await_ready(&mut self, setup: &Setup) -> Result<Names> {
        let deadline = Instant::now() + 6 * setup.limits.judge_time();
        while !wait_for_any(&[self.link.as_fd()], TICK)?[0] {
            if Instant::now() > deadline {
                return Err(
                    "the plugin hangs while it loads\nCheck what its crate runs at start-up."
                        .into(),
                );
            }
        }
        self.ready = true;
        match self.link.receive::<Result<Names, String>>() {
            Ok((names, _)) => Ok(names?),
            Err(_) => {
                Err(format!("the plugin {} while it loaded\nBuild it again.", self.end()?).into())
            }
        }
    }

    /// The position in its batch of the job that it is on.
    fn current(&self) -> usize {
        self.board.job.load(Ordering::Relaxed).min(self.batch.len() - 1)
    }

    fn accept<Tag>(&mut self, mut results: Vec<Done>, queue: &mut Queue<Tag>) {
        // A worker replies when its time slice is up, so the count says how many fit in one.
        let finished_all = results.len() == self.batch.len();
        let size =
            if finished_all { self.next_batch_size.max(4 * results.len()) } else { results.len() };
        self.next_batch_size = size.clamp(1, MAX_BATCH);
        self.watchdog.deduct_oracle_time(&self.batch, &mut results);
        let mut results = results.into_iter();
        for (place, job) in self.batch.drain(..) {
            match results.next() {
                Some(done) => queue.finish(place, with_hint(&job, done)),
                None => queue.give_back(place, job),
            }
        }
    }

    /// Ends a worker that has died or overrun. Only the job that it was on is lost: the results
    /// that it had not yet sent are made again.
    fn bury<Tag>(
        &mut self,
        overrun: Option<(usize, Overrun)>,
        setup: &Setup,
        queue: &mut Queue<Tag>,
    ) -> Result<()> {
        let exit = self.end()?;
        let (index, overrun) = overrun
            .unwrap_or((self.current(), Overrun::Died(exit, self.board.baton.with_strategy())));
        let (place, job) = self.batch.remove(index);
        queue.finish(place, overrun.result(&job, &setup.limits));
        self.batch.drain(..).for_each(|(place, job)| queue.give_back(place, job));
        Ok(())
    }

    /// Killing a process that is already exiting does not change its status.
    fn end(&mut self) -> io::Result<Exit> {
        self.child.kill()?;
        self.child.wait().map(Exit::from)
    }
}

/// Only the runner knows the secrets, and so whether an option could grant what a solver was denied.
fn with_hint(job: &Job, mut done: Done) -> Done {
    if let (Job::Play { solver, .. }, Done::Played(played)) = (job, &mut done)
        && let Kind::Program(program) = &solver.kind
        && let Some(secrets) =
            program.secrets.as_ref().filter(|_| played.verdict.is_solvers_failure())
        && let Some(hint) = denial_hint(&played.stderr, &program.launch, secrets)
    {
        played.message += &format!(". {hint}");
    }
    done
}

impl Drop for Worker {
    fn drop(&mut self) {
        // An idle worker waits for its keepers to clean up; a busy one's do that after it.
        self.link.hang_up();
        let _ = if self.ready && self.batch.is_empty() {
            self.child.wait().map(drop)
        } else {
            self.end().map(drop)
        };
    }
}
