//! The rows as the quantised screen needs them. They are rounded on first need, once for all starts.

use std::sync::{Mutex, OnceLock};

use super::Dense;
use crate::kernel::quantised::Points;
use crate::{Result, Runtime};

#[derive(Default)]
pub(super) struct Rounded {
    points: OnceLock<Points>,
    /// Held while they are made, so that starts side by side do not each make a copy.
    making: Mutex<()>,
}

impl Dense {
    /// There must be at most `Points::MOST_COLUMNS`.
    pub fn points(&self, runtime: &Runtime) -> Result<&Points> {
        let _making = self.derived.rounded.making.lock().expect("rounding did not panic");
        if let Some(points) = self.derived.rounded.points.get() {
            return Ok(points);
        }
        let points = Points::new(&self.transform, self.values(), Points::coarsest_for(runtime.isa, self.dim), runtime)?;
        Ok(self.derived.rounded.points.get_or_init(|| points))
    }

    /// The rounded rows, if they have been made.
    pub fn points_so_far(&self) -> Option<&Points> {
        self.derived.rounded.points.get()
    }
}
