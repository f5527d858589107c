//! Runs a routine on behalf of R, which must neither see a panic nor wait on Ctrl-C.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use extendr_api::prelude::*;
use rkmeans_core::Isa;
use rkmeans_core::Progress;
use rkmeans_core::Runtime;

use crate::failure::{Failure, Outcome};
use crate::{pool, values};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// R's callback, and when it is next due.
struct Poll {
    callback: Function,
    due: Instant,
}

thread_local! {
    /// Only ever set on R's thread, so no other thread can call into R.
    static POLL: RefCell<Option<Poll>> = const { RefCell::new(None) };
}

/// Runs `job` under a session made by `call_rust()`, and returns its value or a failure.
pub fn run<T: Into<Robj>>(session: &List, job: impl FnOnce(&Runtime) -> Outcome<T>) -> Robj {
    // A panic becomes an R error, so it is noted and not printed.
    static QUIET: Once = Once::new();
    QUIET.call_once(|| panic::set_hook(Box::new(|panic| _ = first_panic().get_or_insert_with(|| panic.to_string()))));

    // The coordinator of shards calls R, which calls other routines.
    let outer = POLL.take();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let (threads, simd, callback) = (session.elt(0)?, session.elt(1)?, session.elt(2)?);
        let pool = pool::with_threads(values::optional(&threads, values::count)?.unwrap_or_else(pool::default_threads));
        let isa = Isa::available().find(|isa| simd.as_str() == Some(isa.name()));
        POLL.set(Some(Poll { callback: callback.try_into()?, due: Instant::now() + POLL_INTERVAL }));
        job(&Runtime::new(isa.unwrap_or_else(Isa::best), pool.as_deref(), &supervise)).map(T::into)
    }));
    POLL.set(outer);
    outcome
        .unwrap_or_else(|_| Err(Failure::internal(first_panic().take().unwrap_or_default())))
        .unwrap_or_else(Failure::into_r)
}

/// The message, file and line of the panic that is under way on any thread. Later ones only follow from it.
fn first_panic() -> std::sync::MutexGuard<'static, Option<String>> {
    static FIRST: Mutex<Option<String>> = Mutex::new(None);
    FIRST.lock().unwrap_or_else(PoisonError::into_inner)
}

fn supervise(progress: Progress) -> bool {
    let due = |slot: &mut Option<Poll>| slot.take_if(|poll| Instant::now() >= poll.due);
    let Some(Poll { callback, .. }) = POLL.with_borrow_mut(due) else { return true };
    let answer = callback.call(pairlist!(progress.done as f64, progress.total as f64));
    POLL.set(Some(Poll { callback, due: Instant::now() + POLL_INTERVAL }));
    answer.is_ok_and(|answer| answer.as_bool() == Some(true))
}

/// The instruction set and the number of threads that a session runs on.
#[extendr]
fn describe_session(session: List) -> Robj {
    run(&session, |runtime| Ok(list!(simd = runtime.isa.name(), threads = runtime.free_threads() as i32)))
}

extendr_module! {
    mod session;
    fn describe_session;
}
