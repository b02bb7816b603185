//! Something that each ray has any number of, in order. The first two are in planes beside the rays' ends,
//! where a stencil reads them as cheaply as those. The few rays that have more keep the rest in a linked list.

use crate::lanes::{Address, Bundle, Index, Planes, Real, Record, repeat, when};

/// How many are in planes.
pub const PLANAR: usize = 2;

#[derive(Clone, Debug)]
pub struct Series<R: Record> {
    planar: [Planes<R>; PLANAR],
    /// The rest, and for each its order and the index of the one before it.
    later: Planes<R>,
    links: Planes<[f64; 2]>,
    /// For each ray that has any of those, the index of its last.
    last: Planes<f64>,
}

impl<R: Record> Default for Series<R> {
    fn default() -> Self {
        let (planar, later, links, last) = Default::default();
        Self { planar, later, links, last }
    }
}

impl<R: Record> Series<R> {
    /// Makes room for this many rays.
    pub fn resize(&mut self, rays: usize) {
        self.planar.iter_mut().for_each(|planes| planes.resize(rays));
        self.last.resize(rays);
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
        let is_late = has & order.above(PLANAR as f64 - 0.5);
        when!(is_late => [entry] {
            let mut index = self.last.get(ray);
            repeat!(while is_late & order.lt(self.links.get(Index(index))[0]) => [index] {
                index = self.links.get(Index(index))[1];
            });
            entry = self.later.get(Index(index));
        });
        entry
    }

    /// The same for the host.
    pub fn at(&self, ray: usize, order: usize) -> R {
        if let Some(planes) = self.planar.get(order) {
            return planes.at(ray);
        }
        let mut index = self.last.at(ray) as usize;
        while self.links.at(index)[0] as usize > order {
            index = self.links.at(index)[1] as usize;
        }
        self.later.at(index)
    }

    pub fn fetched(&self) -> Self {
        let Self { planar, later, links, last } = self;
        let planar = planar.each_ref().map(Planes::fetched);
        Self { planar, later: later.fetched(), links: links.fetched(), last: last.fetched() }
    }

    /// Gives some rays their next entries.
    #[inline(always)]
    pub fn put<V: Real>(&mut self, ray: Index<V>, order: V, mask: V::Mask, entry: R::On<V>) {
        for (planar, planes) in self.planar.iter_mut().enumerate() {
            let is_here = mask & order.is(order.splat(planar as f64));
            when!(is_here => { planes.scatter(ray, is_here, entry) });
        }
        let is_late = mask & order.above(PLANAR as f64 - 0.5);
        when!(is_late => {
            let index = self.later.push(order, is_late, entry);
            self.links.push_beside(index, is_late, [order, self.last.get(ray)]);
            self.last.scatter(ray, is_late, index);
        });
    }
}
