//! What a job runs on: threads, an instruction set, and a line back to the caller for
//! progress and interrupts.
//!
//! The calling thread does its share of the work, so a small job pays for no hand-over, and it never
//! waits for a helper that has not begun, so a busy machine does not hold it up.

mod helpers;

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::Duration;

use rayon::ThreadPool;

use self::helpers::{Helpers, OpenBoard};
use crate::simd::Isa;
use crate::{Error, Result};

/// The least work, in nanoseconds, that is worth waking another thread for.
const WORK_PER_THREAD: usize = 25_000;

/// Steps done and steps planned (0 if unknown).
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// Is called often and from any thread, and returns whether to carry on.
pub type Supervisor<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

pub struct Runtime<'a> {
    pub isa: Isa,
    pool: Option<&'a ThreadPool>,
    board: OnceLock<OpenBoard>,
    /// Threads with nothing to do. Work is only offered to these, so nested loops never queue.
    idle: AtomicIsize,
    supervisor: Supervisor<'a>,
    stopped: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
}

impl Default for Runtime<'_> {
    /// One thread, and nobody watching.
    fn default() -> Self {
        Self::new(Isa::best(), None, &|_| true)
    }
}

impl<'a> Runtime<'a> {
    /// At most as many threads work at once as `pool` has, the calling thread included.
    pub fn new(isa: Isa, pool: Option<&'a ThreadPool>, supervisor: Supervisor<'a>) -> Self {
        Self {
            isa,
            pool,
            board: OnceLock::new(),
            idle: AtomicIsize::new(pool.map_or(0, |pool| pool.current_num_threads() as isize - 1)),
            supervisor,
            stopped: AtomicBool::new(false),
            done: AtomicU64::new(0),
            total: AtomicU64::new(0),
        }
    }

    /// Fails once the caller has asked to stop. Every long loop calls this.
    pub fn check(&self) -> Result<()> {
        let progress = Progress { done: self.done.load(Relaxed), total: self.total.load(Relaxed) };
        if self.stopped.load(Relaxed) || !(self.supervisor)(progress) {
            self.stopped.store(true, Relaxed);
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// Announces more steps to the progress bar.
    pub fn plan(&self, steps: usize) {
        self.total.fetch_add(steps as u64, Relaxed);
    }

    pub fn advance(&self, steps: usize) {
        self.done.fetch_add(steps as u64, Relaxed);
    }

    /// How many threads a loop that started now could use. Results must not depend on it.
    pub fn free_threads(&self) -> usize {
        1 + self.idle.load(Relaxed).max(0) as usize
    }

    /// Runs `work` on every task and returns the results in task order. `nanos` is a rough
    /// time for all tasks together, and decides how many threads take part.
    pub fn map<I, U>(&self, tasks: I, nanos: usize, work: impl Fn(I::Item) -> Result<U> + Sync) -> Result<Vec<U>>
    where
        I: DoubleEndedIterator + ExactSizeIterator + Send,
        U: Send,
    {
        self.map_with(tasks, nanos, || Ok(()), |(), task| work(task))
    }

    /// Like [`Self::map`], with scratch space that each thread makes once.
    pub fn map_with<I, S, U>(
        &self,
        tasks: I,
        nanos: usize,
        scratch: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<U> + Sync,
    ) -> Result<Vec<U>>
    where
        I: DoubleEndedIterator + ExactSizeIterator + Send,
        U: Send,
    {
        let count = tasks.len();
        let helpers = self.recruit(count.min(nanos / WORK_PER_THREAD).saturating_sub(1));
        if helpers == 0 {
            let mut scratch = scratch()?;
            return tasks.map(|task| self.check().and_then(|()| work(&mut scratch, task))).collect();
        }

        let queue = Mutex::new(Some(tasks.enumerate()));
        let outcomes = Mutex::new(Ok(Vec::with_capacity(count)));
        // Helpers start from the far end, so that from one loop to the next a task tends to
        // meet the core that has its data in cache.
        let next = |is_helper: bool| {
            let mut queue = locked(&queue);
            queue.as_mut().and_then(|tasks| if is_helper { tasks.next_back() } else { tasks.next() })
        };
        let drain = |is_helper: bool| {
            let mut scratch = scratch()?;
            let mut results = Vec::new();
            while let Some((position, task)) = next(is_helper) {
                self.check()?;
                results.push((position, work(&mut scratch, task)?));
            }
            Ok(results)
        };
        self.together(helpers, &|is_helper| match drain(is_helper) {
            Ok(mut results) => {
                if let Ok(outcomes) = &mut *locked(&outcomes) {
                    outcomes.append(&mut results);
                }
            }
            Err(error) => {
                *locked(&queue) = None;
                *locked(&outcomes) = Err(error);
            }
        });

        let mut results = outcomes.into_inner().expect("no task panicked")?;
        results.sort_unstable_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Claims up to `wanted` idle threads.
    fn recruit(&self, wanted: usize) -> usize {
        let share = |idle: isize| idle.clamp(0, wanted as isize);
        let claim = |idle| (share(idle) > 0).then(|| idle - share(idle));
        self.idle.try_update(AcqRel, Acquire, claim).map_or(0, |idle| share(idle) as usize)
    }

    /// Runs `work` here, and on those of `seats` recruited threads that turn up before it is done.
    fn together(&self, seats: usize, work: &(dyn Fn(bool) + Sync)) {
        let pool = self.pool.expect("helpers come from a pool");
        let help = || {
            work(true);
            self.idle.fetch_add(1, AcqRel);
        };
        self.board.get_or_init(OpenBoard::default).0.offer(
            pool,
            seats,
            &help,
            || work(false),
            |unused, helpers| {
                self.idle.fetch_add(unused as isize, AcqRel);
                self.wait_for(helpers);
            },
        );
    }

    /// Keeps the supervisor informed while waiting, and lends this thread's core meanwhile.
    fn wait_for(&self, helpers: &Helpers) {
        if helpers::spin_until(|| helpers.have_finished()) {
            return;
        }
        // Only the calling thread has a stand-in waiting in the pool.
        let lent = isize::from(rayon::current_thread_index().is_none());
        self.idle.fetch_add(lent, AcqRel);
        while !helpers.have_finished() {
            thread::park_timeout(Duration::from_millis(10));
            // The helpers see a stop for themselves.
            self.check().ok();
        }
        self.idle.fetch_sub(lent, AcqRel);
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no task panics while it holds the lock")
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: usize = usize::MAX;

    fn pool(threads: usize) -> ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
    }

    #[test]
    fn nested_loops_return_results_in_order_and_free_their_threads() {
        let pool = pool(4);
        let runtime = Runtime::new(Isa::best(), Some(&pool), &|_| true);
        let table = runtime.map(0..9, LONG, |i| runtime.map(0..50, LONG, |j| Ok(50 * i + j)));
        assert_eq!(table.unwrap().concat(), (0..450).collect::<Vec<_>>());
        assert_eq!(runtime.free_threads(), 4);
    }

    #[test]
    fn the_caller_does_not_wait_for_helpers_that_cannot_begin() {
        let pool = pool(2);
        let gate = std::sync::Arc::new(std::sync::Barrier::new(3));
        let theirs = gate.clone();
        pool.spawn_broadcast(move |_| {
            theirs.wait();
            theirs.wait();
        });
        gate.wait();
        let runtime = Runtime::new(Isa::best(), Some(&pool), &|_| true);
        for _ in 0..3 {
            assert_eq!(runtime.map(0..8, LONG, Ok), Ok(Vec::from_iter(0..8)));
            assert_eq!(runtime.free_threads(), 2);
        }
        gate.wait();
    }

    #[test]
    fn the_supervisor_stops_every_thread() {
        let pool = pool(3);
        let runtime = Runtime::new(Isa::best(), Some(&pool), &|progress| progress.done < 100);
        let endless = |_| loop {
            runtime.advance(1);
            runtime.check()?;
        };
        assert_eq!(runtime.map(0..3, LONG, endless), Err::<Vec<()>, _>(Error::Interrupted));
    }

    #[test]
    #[should_panic(expected = "in a task")]
    fn a_panic_reaches_the_caller() {
        let pool = pool(2);
        let runtime = Runtime::new(Isa::best(), Some(&pool), &|_| true);
        runtime.map(0..8, LONG, |i| if i == 7 { panic!("in a task") } else { Ok(()) }).ok();
    }
}
