//! Our own thread pool. rayon's global one would hang a forked child, which has none of the
//! parent's threads.

use std::cell::{LazyCell, RefCell};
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

pub fn cores() -> usize {
    CORES.with(|cores| **cores)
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
