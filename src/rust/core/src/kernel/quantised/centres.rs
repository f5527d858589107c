//! Rounded centres in groups, with a centre in each lane.

use super::neighbours;
use super::points::{Interval, Points, Rounder};
use super::usage::{Usage, precision_for};
use crate::buffer::Aligned;
use crate::simd::lanes::MAX_LANES;
use crate::simd::{Isa, Precision};
use crate::{Centres, Result, Runtime};

/// The centres that are multiplied together. A group has one such panel or more.
pub(super) const PANEL: usize = MAX_LANES;

/// What turns a panel's products into scores. Each includes the centre's factor.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Terms {
    pub factors: [f32; PANEL],
    /// Infinite in a lane that has no centre.
    pub norms: [f32; PANEL],
    /// Times -2.
    pub steps: [f32; PANEL],
}

pub(super) struct Group {
    pub members: Vec<u32>,
    pub points: Points,
    /// For each panel and word, that word of every member.
    pub panels: Aligned<u32>,
    pub terms: Vec<Terms>,
    /// The greatest norm and error of any member.
    pub norm: f32,
    pub error: f32,
}

impl Group {
    /// Brings a member's lane up to date with its point.
    fn lay_out(&mut self, position: usize, factor: f32, precision: Precision, width: usize) {
        let (panel, lane, plane) = (position / PANEL, position % PANEL, self.points.plane(precision));
        let lines = self.panels[panel * width * PANEL..].as_chunks_mut::<PANEL>().0;
        lines.iter_mut().zip(&plane.point(position)[..width]).for_each(|(line, &word)| line[lane] = word);
        let (terms, scale) = (&mut self.terms[panel], plane.scales[position]);
        terms.factors[lane] = factor;
        (terms.norms[lane], terms.steps[lane]) = (factor * scale.norm, -2.0 * factor * scale.step);
    }

    fn take_stock(&mut self, precision: Precision) {
        let scales = self.points.plane(precision).scales.iter();
        (self.norm, self.error) = scales.fold((0.0, 0.0), |(norm, error), s| (s.norm.max(norm), s.error.max(error)));
    }
}

pub struct GroupedCentres {
    pub(super) isa: Isa,
    /// That of the panels. Single distances are always taken with shorts.
    pub(super) precision: Precision,
    /// How many words a row has at that precision.
    pub(super) width: usize,
    pub(super) groups: Vec<Group>,
    /// Each centre's group, and its position there.
    places: Vec<[u32; 2]>,
}

impl GroupedCentres {
    /// Lays out `centres` for `rows`. `None` where no precision suits.
    pub fn new(rows: &Points, centres: &Centres, usage: Usage, runtime: &Runtime) -> Result<Option<Self>> {
        let rounded = Points::padded(&rows.transform, centres.values(), rows.coarsest(), runtime)?;
        let pays = |&precision: &_| {
            usage.pays_at(runtime.isa.product_rate(precision), rows.count(), rows.dim(), centres.count())
        };
        let Some(precision) = precision_for(runtime.isa, rows, &rounded).filter(pays) else { return Ok(None) };
        let panels = usage.panels(rows, precision, centres.count());
        let mut order: Vec<u32> = (0..centres.count() as u32).collect();
        if usage != Usage::OnePass {
            neighbours::arrange(centres, &rounded, &mut order, panels * PANEL, runtime)?;
        }
        Self::in_order(rows, centres, |_| 1.0, &order, panels, precision, runtime).map(Some)
    }

    /// Like [`Self::new`], with nothing left to choose. Centres that are not in `order` are left out.
    pub(super) fn in_order(
        rows: &Points,
        centres: &Centres,
        factor: impl Fn(usize) -> f32 + Sync,
        order: &[u32],
        panels: usize,
        precision: Precision,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (width, mut places) = (rows.plane(precision).stride, vec![[0; 2]; centres.count()]);
        let group = |(members, group): (&[u32], u32)| {
            members.iter().zip(0..).for_each(|(&member, position)| places[member as usize] = [group, position]);
            let panels = members.len().div_ceil(PANEL);
            let terms = Terms { factors: [1.0; PANEL], norms: [f32::INFINITY; PANEL], steps: [0.0; PANEL] };
            Ok(Group {
                members: members.to_vec(),
                points: Points::zeros(&rows.transform, members.len(), precision, MAX_LANES)?,
                panels: Aligned::zeroed(panels * width * PANEL)?,
                terms: vec![terms; panels],
                norm: 0.0,
                error: 0.0,
            })
        };
        let groups = order.chunks(panels * PANEL).zip(0..).map(group).collect::<Result<_>>()?;
        let mut grouped = Self { isa: runtime.isa, precision, width, groups, places };
        grouped.update(order.len(), |centre| Some((&centres[centre], factor(centre))), runtime)?;
        Ok(grouped)
    }

    /// Rounds afresh the centres for which `moved` has new values. There are about `count` of them. Each
    /// comes with a factor from 1/2 to 1, by which scans multiply its squared distances.
    pub fn update<'a>(
        &mut self,
        count: usize,
        moved: impl Fn(usize) -> Option<(&'a [f64], f32)> + Sync,
        runtime: &Runtime,
    ) -> Result<()> {
        let (precision, width, transform) = (self.precision, self.width, self.groups[0].points.transform.clone());
        let rounder = || Ok(Rounder::new(runtime.isa, &transform));
        runtime.map_with(self.groups.iter_mut(), count * (40 + transform.dim()), rounder, |rounder, group| {
            for position in 0..group.members.len() {
                if let Some((values, factor)) = moved(group.members[position] as usize) {
                    group.points.set(position, values, rounder);
                    group.lay_out(position, factor, precision, width);
                }
            }
            group.take_stock(precision);
            Ok(())
        })?;
        Ok(())
    }

    /// Moves a centre for single distances alone. Nothing may be scanned until it has been updated.
    pub fn set_shorts(&mut self, centre: usize, values: &[f64], rounder: &mut Rounder) {
        let [group, position] = self.places[centre];
        self.groups[group as usize].points.set_shorts(position as usize, values, rounder);
    }

    pub(super) fn factor(&self, centre: usize) -> f32 {
        let [group, position] = self.places[centre].map(|place| place as usize);
        self.groups[group].terms[position / PANEL].factors[position % PANEL]
    }

    /// Lowers a row's bound for the group of `centre` to `low`. Its `bounds` are `height` apart.
    #[inline(always)]
    pub fn cover(&self, centre: u32, low: f32, bounds: &mut [f32], height: usize) {
        let bound = &mut bounds[self.group_of(centre) * height];
        *bound = bound.min(low).max(0.0);
    }

    /// Whether every centre is within the range of `f32`. Otherwise nothing may be scanned.
    pub fn is_trusted(&self) -> bool {
        self.groups.iter().all(|group| group.error < f32::INFINITY)
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The members of each group.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.groups.iter().map(|group| &group.members[..])
    }

    #[inline(always)]
    pub fn group_of(&self, centre: u32) -> usize {
        self.places[centre as usize][0] as usize
    }

    /// A row's distance from a centre, by their shorts and without its factor.
    #[inline(always)]
    pub fn distance(&self, rows: &Points, row: usize, centre: u32) -> Interval {
        let [group, position] = self.places[centre as usize];
        rows.distance(self.isa, row, &self.groups[group as usize].points, position as usize)
    }

    /// Roughly how many nanoseconds it takes to scan one group for one row.
    pub fn nanos_per_scan(&self) -> usize {
        3 + self.groups[0].terms.len() * (self.width + 8) / 7
    }
}
