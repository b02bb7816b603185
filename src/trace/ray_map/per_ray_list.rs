//! Something that each ray has any number of, in order. The first two are in planes beside the rays' ends,
//! where a stencil reads them as cheaply as those. The few rays that have more keep the rest in a linked list.

use crate::kernel::{Address, Bundle, Index, Real, Record, SoaBuffer, repeat, when};

/// How many are in planes.
pub const DENSE_ORDERS: usize = 2;

#[derive(Clone, Debug)]
pub struct PerRayList<R: Record> {
    dense: [SoaBuffer<R>; DENSE_ORDERS],
    /// The rest, and for each its order and the index of the one before it.
    overflow: SoaBuffer<R>,
    links: SoaBuffer<[f64; 2]>,
    /// For each ray that has any of those, the index of its last.
    last: SoaBuffer<f64>,
}

impl<R: Record> Default for PerRayList<R> {
    fn default() -> Self {
        let (dense, overflow, links, last) = Default::default();
        Self { dense, overflow, links, last }
    }
}

impl<R: Record> PerRayList<R> {
    /// Makes room for this many rays.
    pub fn resize(&mut self, rays: usize) {
        self.dense.iter_mut().for_each(|planes| planes.resize(rays));
        self.last.resize(rays);
    }

    pub fn dense(&self, order: usize) -> &SoaBuffer<R> {
        &self.dense[order]
    }

    pub fn dense_mut(&mut self, order: usize) -> &mut SoaBuffer<R> {
        &mut self.dense[order]
    }

    /// A ray's entry of some order, for the lanes whose ray `has` that one. The others get zeros.
    #[inline(always)]
    pub fn get<V: Real>(&self, ray: impl Address<V>, order: V, has: V::Mask) -> R::On<V> {
        let mut entry = R::On::<V>::filled(ray.zero());
        for (planar, planes) in self.dense.iter().enumerate() {
            when!(has & order.int_eq(order.splat(planar as f64)) => [entry] { entry = planes.get(ray) });
        }
        let is_late = has & order.above(DENSE_ORDERS as f64 - 0.5);
        when!(is_late => [entry] {
            let mut index = self.last.get(ray);
            repeat!(while is_late & order.lt(self.links.get(Index(index))[0]) => [index] {
                index = self.links.get(Index(index))[1];
            });
            entry = self.overflow.get(Index(index));
        });
        entry
    }

    /// The same for the host.
    pub fn host_get(&self, ray: usize, order: usize) -> R {
        if let Some(planes) = self.dense.get(order) {
            return planes.host_get(ray);
        }
        let mut index = self.last.host_get(ray) as usize;
        while self.links.host_get(index)[0] as usize > order {
            index = self.links.host_get(index)[1] as usize;
        }
        self.overflow.host_get(index)
    }

    pub fn to_host(&self) -> Self {
        let Self { dense, overflow, links, last } = self;
        let planar = dense.each_ref().map(SoaBuffer::to_host);
        Self {
            dense: planar,
            overflow: overflow.to_host(),
            links: links.to_host(),
            last: last.to_host(),
        }
    }

    /// Gives some rays their next entries.
    #[inline(always)]
    pub fn put<V: Real>(&mut self, ray: Index<V>, order: V, mask: V::Mask, entry: R::On<V>) {
        for (planar, planes) in self.dense.iter_mut().enumerate() {
            let is_here = mask & order.int_eq(order.splat(planar as f64));
            when!(is_here => { planes.scatter(ray, is_here, entry) });
        }
        let is_late = mask & order.above(DENSE_ORDERS as f64 - 0.5);
        when!(is_late => {
            let index = self.overflow.push(order, is_late, entry);
            self.links.push_at(index, is_late, [order, self.last.get(ray)]);
            self.last.scatter(ray, is_late, index);
        });
    }
}
