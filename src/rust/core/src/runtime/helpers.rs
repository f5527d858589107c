//! How a thread gets help with a loop. It offers seats on a board, and takes back those that are still
//! free when it is done. A scope of rayon's would wait until each had been taken, which on a busy
//! machine can take milliseconds.
//!
//! A helper watches the board for a moment before it goes back to the pool, as loops come in quick
//! succession and waking a thread takes as long as many of them.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::locked;

/// How long a thread spins, for work or for its helpers, before it sleeps.
const SPIN: Duration = Duration::from_micros(200);

/// Sends the board's watchers back to the pool when it is dropped.
#[derive(Default)]
pub struct OpenBoard(pub Arc<Board>);

impl Drop for OpenBoard {
    fn drop(&mut self) {
        self.0.is_closed.store(true, Relaxed);
    }
}

#[derive(Default)]
pub struct Board {
    state: Mutex<State>,
    /// Whether there are free seats, to be read without the lock.
    has_seats: AtomicBool,
    is_closed: AtomicBool,
}

#[derive(Default)]
struct State {
    seats: Vec<Seat>,
    /// The threads that watch the board, or have been sent for.
    watchers: usize,
}

struct Seat {
    /// Lives only until its seats are taken back and its helpers have finished.
    work: &'static (dyn Fn() + Sync),
    helpers: Arc<Helpers>,
}

/// The threads that have taken seats of one offer.
pub struct Helpers {
    working: AtomicUsize,
    leader: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Helpers {
    pub fn have_finished(&self) -> bool {
        self.working.load(Acquire) == 0
    }
}

impl Board {
    /// Offers `work` to that many threads while `own_work` runs. `wait` then gets the number of
    /// seats that were not taken, and may pass the time until the helpers have finished.
    pub fn offer(
        self: &Arc<Self>,
        pool: &ThreadPool,
        seats: usize,
        work: &(dyn Fn() + Sync),
        own_work: impl FnOnce(),
        wait: impl FnOnce(usize, &Helpers),
    ) {
        let helpers = Arc::new(Helpers { working: AtomicUsize::new(0), leader: thread::current(), panic: None.into() });
        // SAFETY: however this function ends, dropping `offer` takes back the free seats and waits for the others.
        let work = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
        let offer = Offer { board: self, helpers: &helpers };
        let missing = self.change(|state| {
            state.seats.extend((0..seats).map(|_| Seat { work, helpers: Arc::clone(&helpers) }));
            let missing = state.seats.len().saturating_sub(state.watchers);
            state.watchers += missing;
            missing
        });
        for board in std::iter::repeat_n(self, missing).map(Arc::clone) {
            pool.spawn(move || board.watch());
        }
        own_work();
        wait(offer.take_back(), &helpers);
        drop(offer);
        let panic = locked(&helpers.panic).take();
        if let Some(payload) = panic {
            panic::resume_unwind(payload);
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = locked(&self.state);
        let result = change(&mut state);
        self.has_seats.store(!state.seats.is_empty(), Relaxed);
        result
    }

    fn watch(&self) {
        loop {
            let saw_seats = spin_until(|| self.has_seats.load(Relaxed) || self.is_closed.load(Relaxed));
            let stays = saw_seats && !self.is_closed.load(Relaxed);
            let seat = self.change(|state| {
                let seat = state.seats.pop();
                state.watchers -= usize::from(seat.is_some() || !stays);
                seat.inspect(|seat| _ = seat.helpers.working.fetch_add(1, Relaxed))
            });
            match seat {
                Some(Seat { work, helpers }) => {
                    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(work)) {
                        *locked(&helpers.panic) = Some(payload);
                    }
                    // It watches again before the leader can go on to its next loop.
                    self.change(|state| state.watchers += 1);
                    helpers.working.fetch_sub(1, Release);
                    helpers.leader.unpark();
                }
                None if stays => {}
                None => return,
            }
        }
    }
}

struct Offer<'a> {
    board: &'a Board,
    helpers: &'a Arc<Helpers>,
}

impl Offer<'_> {
    /// Returns how many seats were still free.
    fn take_back(&self) -> usize {
        self.board.change(|state| {
            let before = state.seats.len();
            state.seats.retain(|seat| !Arc::ptr_eq(&seat.helpers, self.helpers));
            before - state.seats.len()
        })
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.take_back();
        while !self.helpers.have_finished() {
            thread::park();
        }
    }
}

/// Returns whether it came about in time. It never yields, as a busy machine would not hand the core back soon.
pub fn spin_until(has_come: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !has_come() {
        if start.elapsed() > SPIN {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}
