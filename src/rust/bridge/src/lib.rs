//! The bridge between R and the engine: it borrows R's memory, owns the thread pool, polls for
//! interrupts, and returns errors as values. Every routine takes a session as its last argument.

use extendr_api::prelude::*;

mod centroids;
mod choose;
mod explain;
mod failure;
mod fit;
mod input;
mod matching;
mod output;
mod pool;
mod predict;
mod r_api;
mod recommend;
mod sampler;
mod session;
mod settings;
mod shard;
mod stability;
mod values;

extendr_module! {
    mod rkmeans;
    use centroids;
    use choose;
    use explain;
    use fit;
    use matching;
    use predict;
    use recommend;
    use session;
    use shard;
    use stability;
}
