//! Where groups overlap, centres creep far, and the rows that a window leaves out hold them back. So while they keep
//! going one way, each pass is made ahead of where they came to rest.

use crate::{Centres, Result, buffer};

/// How far ahead, as a share of the last stride. Much more overshoots, and costs passes.
const LEAD: f64 = 0.5;

#[derive(Default)]
pub struct Momentum {
    /// Where the centres last came to rest, and the way that led there.
    rest: Option<Centres>,
    stride: Vec<f64>,
}

impl Momentum {
    /// Moves on the centres that have come to rest, and returns whether it did.
    pub fn carry(&mut self, centres: &mut Centres) -> Result<bool> {
        let Some(former) = self.rest.replace(centres.try_clone()?) else { return Ok(false) };
        let stride = buffer::collect(centres.values().iter().zip(former.values()).map(|(to, from)| to - from))?;
        let keeps_going = stride.iter().zip(&self.stride).map(|(now, before)| now * before).sum::<f64>() >= 0.0;
        if keeps_going {
            centres.values_mut().iter_mut().zip(&stride).for_each(|(x, step)| *x += LEAD * step);
        }
        self.stride = stride;
        Ok(keeps_going)
    }
}
