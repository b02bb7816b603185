//! A list of variable length for each traced ray, such as its hits on the disk. An entry's *order* is its index there.
//!
//! The first two orders are dense buffers with a slot for each ray, so that a compute kernel reads a neighboring ray's
//! as cheaply as its own. The few rays that have more keep the rest in a linked list. `V` has one ray per SIMD lane
//! (see [`crate::kernel`]), `R::On<V>` is the struct `R` on those lanes, and an `Address` is an index for each. `when!`
//! and `repeat!` are `if` and `while` for lanes, and list in brackets the variables that they assign.

use crate::kernel::{Address, Bundle as _, Index, Real, Record, SoaBuffer, repeat, when};

/// How many entries of each ray are kept in dense buffers.
pub const DENSE_ORDERS: usize = 2;

/// The lists of all rays. It does not know their lengths, which are the caller's to keep.
#[derive(Clone, Debug)]
pub struct PerRayList<R: Record> {
    /// One buffer for each of the first orders, indexed by ray.
    dense: [SoaBuffer<R>; DENSE_ORDERS],
    /// The entries of higher orders, of all rays.
    overflow: SoaBuffer<R>,
    /// For each entry in `overflow`: its order, and the index of the same ray's entry before it.
    links: SoaBuffer<[f64; 2]>,
    /// For each ray that has entries in `overflow`, the index of its last.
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
        self.dense.iter_mut().for_each(|buffer| buffer.resize(rays));
        self.last.resize(rays);
    }

    /// Every ray's entry of an `order` under [`DENSE_ORDERS`].
    pub fn dense(&self, order: usize) -> &SoaBuffer<R> {
        &self.dense[order]
    }

    pub fn dense_mut(&mut self, order: usize) -> &mut SoaBuffer<R> {
        &mut self.dense[order]
    }

    /// A ray's entry of some `order`, in the lanes where that `exists`.
    ///
    /// The caller must clear `exists` where the ray has no such entry. Those lanes get zeros.
    #[inline(always)]
    pub fn get<V: Real>(&self, ray: impl Address<V>, order: V, exists: V::Mask) -> R::On<V> {
        let mut entry = R::On::<V>::filled(ray.zero());
        for (dense_order, buffer) in self.dense.iter().enumerate() {
            when!(exists & order.int_eq(order.splat(dense_order as f64)) => [entry] { entry = buffer.get(ray) });
        }
        let is_overflow = exists & order.above(DENSE_ORDERS as f64 - 0.5);
        when!(is_overflow => [entry] {
            let mut index = self.last.get(ray);
            repeat!(while is_overflow & order.lt(self.links.get(Index(index))[0]) => [index] {
                index = self.links.get(Index(index))[1];
            });
            entry = self.overflow.get(Index(index));
        });
        entry
    }

    /// A ray's entry of some `order`, which must exist. This is for use outside kernels.
    pub fn host_get(&self, ray: usize, order: usize) -> R {
        if let Some(buffer) = self.dense.get(order) {
            return buffer.host_get(ray);
        }
        let mut index = self.last.host_get(ray) as usize;
        while self.links.host_get(index)[0] as usize > order {
            index = self.links.host_get(index)[1] as usize;
        }
        self.overflow.host_get(index)
    }

    /// A copy that the CPU can read, of lists that may be on the GPU.
    pub fn to_host(&self) -> Self {
        let Self { dense, overflow, links, last } = self;
        Self {
            dense: dense.each_ref().map(SoaBuffer::to_host),
            overflow: overflow.to_host(),
            links: links.to_host(),
            last: last.to_host(),
        }
    }

    /// Appends an entry to the list of each ray in `mask`. A ray's entries must be put in rising `order`.
    #[inline(always)]
    pub fn put<V: Real>(&mut self, ray: Index<V>, order: V, mask: V::Mask, entry: R::On<V>) {
        for (dense_order, buffer) in self.dense.iter_mut().enumerate() {
            let is_here = mask & order.int_eq(order.splat(dense_order as f64));
            when!(is_here => { buffer.scatter(ray, is_here, entry) });
        }
        let is_overflow = mask & order.above(DENSE_ORDERS as f64 - 0.5);
        when!(is_overflow => {
            // `push` returns the new index (its first argument only gives the type), and `push_at` appends in step.
            let index = self.overflow.push(order, is_overflow, entry);
            self.links.push_at(index, is_overflow, [order, self.last.get(ray)]);
            self.last.scatter(ray, is_overflow, index);
        });
    }
}
