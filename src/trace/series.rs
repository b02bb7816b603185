//! Something that each ray has any number of, in order. The first two are in planes beside the rays' ends,
//! where a stencil reads them as cheaply as those. The few rays that have more keep the rest in a list.

use crate::lanes::{Address, Bundle, Index, Planes, Real, Record, when};

/// How many are in planes.
pub const PLANAR: usize = 2;

#[derive(Clone, Debug)]
pub struct Series<R> {
    planar: [Planes<R>; PLANAR],
    /// The rest, ray by ray, and for each ray 1 more than where its own begin.
    rest: Planes<R>,
    starts: Planes<f64>,
    /// Those that have come in and are not yet sorted, and the ray and the order of each.
    late: Planes<R>,
    owners: Planes<[f64; 2]>,
}

impl<R: Record> Default for Series<R> {
    fn default() -> Self {
        let (rest, late) = Default::default();
        Self {
            planar: Default::default(),
            rest,
            starts: Planes::default(),
            late,
            owners: Planes::default(),
        }
    }
}

impl<R: Record> Series<R> {
    /// Makes room for this many rays.
    pub fn resize(&mut self, rays: usize) {
        self.planar.iter_mut().for_each(|planes| planes.resize(rays));
        self.starts.resize(rays);
    }

    pub fn planar(&self, order: usize) -> &Planes<R> {
        &self.planar[order]
    }

    pub fn planar_mut(&mut self, order: usize) -> &mut Planes<R> {
        &mut self.planar[order]
    }

    /// A ray's entry of some order, for the lanes whose ray `has` that one. The others get zeros.
    #[inline(always)]
    pub fn get<V: Real>(&self, ray: impl Address<V>, order: V, has: V::Mask) -> R::On<V> {
        let mut entry = R::On::<V>::filled(ray.zero());
        for (planar, planes) in self.planar.iter().enumerate() {
            when!(has & order.is(order.splat(planar as f64)) => [entry] { entry = planes.get(ray) });
        }
        when!(has & order.above(PLANAR as f64 - 0.5) => [entry] {
            entry = self.rest.get(Index(self.starts.get(ray) + order - (PLANAR + 1) as f64));
        });
        entry
    }

    /// The same for the host.
    pub fn at(&self, ray: usize, order: usize) -> R {
        match self.planar.get(order) {
            Some(planes) => planes.at(ray),
            None => self.rest.at(self.starts.at(ray) as usize + order - (PLANAR + 1)),
        }
    }

    /// Gives some rays their next entries, which can be read once they are [sorted](Self::sort).
    #[inline(always)]
    pub fn put<V: Real>(&mut self, ray: Index<V>, order: V, mask: V::Mask, entry: R::On<V>) {
        for (planar, planes) in self.planar.iter_mut().enumerate() {
            let is_here = mask & order.is(order.splat(planar as f64));
            when!(is_here => { planes.scatter(ray, is_here, entry) });
        }
        let is_late = mask & order.above(PLANAR as f64 - 0.5);
        when!(is_late => {
            self.late.push(order, is_late, entry);
            self.owners.push(order, is_late, [ray.0, order]);
        });
    }

    pub fn sort(&mut self) {
        // Backward, a ray's last entry comes first, and says how much room it needs.
        for index in (0..self.late.len()).rev() {
            let [ray, order] = self.owners.at(index).map(|number| number as usize);
            if self.starts.at(ray) == 0.0 {
                self.starts.set_at(ray, (self.rest.len() + 1) as f64);
                self.rest.resize(self.rest.len() + order + 1 - PLANAR);
            }
            self.rest
                .set_at(self.starts.at(ray) as usize + order - (PLANAR + 1), self.late.at(index));
        }
        self.late.clear();
        self.owners.clear();
    }
}
