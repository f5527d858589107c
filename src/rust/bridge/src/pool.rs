//! Our own thread pool. rayon's global one would hang a forked child, which has none of the
//! parent's threads.

use std::cell::{LazyCell, RefCell};
use std::env;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use rayon::{ThreadPool, ThreadPoolBuilder};

struct Owned {
    pool: ManuallyDrop<Rc<ThreadPool>>,
    process: u32,
}

thread_local! {
    static POOL: RefCell<Option<Owned>> = const { RefCell::new(None) };
    /// Counting cores reads several files, which takes longer than a small fit.
    static CORES: LazyCell<usize> =
        LazyCell::new(|| std::thread::available_parallelism().map_or(1, usize::from));
}

/// Every core, within OpenMP's limit and the two threads that CRAN allows.
pub fn default_threads() -> usize {
    let limit = env::var("OMP_THREAD_LIMIT").ok().and_then(|limit| limit.trim().parse().ok());
    let is_checking =
        env::var("_R_CHECK_LIMIT_CORES_").is_ok_and(|on| !on.is_empty() && !on.eq_ignore_ascii_case("false"));
    [limit, is_checking.then_some(2)].into_iter().flatten().fold(CORES.with(|cores| **cores), usize::min)
}

/// A pool of `threads`, or none where one thread is asked for or the system grants no more.
pub fn with_threads(threads: usize) -> Option<Rc<ThreadPool>> {
    if threads <= 1 {
        return None;
    }
    let process = std::process::id();
    POOL.with_borrow_mut(|slot| {
        // A parent's pool is left untouched: its locks may have been held at the fork.
        let ours = slot.take().filter(|owned| owned.process == process);
        let pool = ours
            .map(|owned| ManuallyDrop::into_inner(owned.pool))
            .filter(|pool| pool.current_num_threads() == threads)
            .or_else(|| ThreadPoolBuilder::new().num_threads(threads).build().ok().map(Rc::new))?;
        *slot = Some(Owned { pool: ManuallyDrop::new(Rc::clone(&pool)), process });
        Some(pool)
    })
}
