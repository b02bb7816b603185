//! Uploads lookup tables.

use std::sync::{Arc, PoisonError};

use super::context::GpuContext;
use super::error::GpuError;
use super::memory::{Allocation, TABLES};
use super::pages::{OVERLAP_WORDS, PAGE_WORDS, POOL_PAGES, POOL_WORDS, PagePool, Residency};

impl GpuContext {
    /// The word at which a table is whole, if it fits beside the pool.
    pub fn make_table_resident(&mut self, bytes: &[u8], residence: &Residency) -> Option<u32> {
        let mut rooms = residence.allocations.lock().unwrap_or_else(PoisonError::into_inner);
        rooms.retain(Allocation::is_alive);
        if let Some(room) = rooms.iter().find(|room| self.allocator.owns(room)) {
            return Some(room.address(0).1);
        }
        let words = bytes.len() / 4 + OVERLAP_WORDS;
        let spare = if self.page_pool.is_some() { 0 } else { POOL_WORDS as u32 };
        let room = self.allocator.allocate(TABLES, words, spare)?;
        self.batch.require(room.address(0), words as u32);
        self.upload(bytes, room.address(0));
        Some(rooms.push_mut(room).address(0).1)
    }

    /// Shows a closure the word at which each of a table's pages is, after sending those that are `wanted`, as far as
    /// they fit.
    pub fn with_page_table<T: Default>(
        &mut self,
        (bytes, residence): (&[u8], &Residency),
        wanted: impl Iterator<Item = usize>,
        show: impl FnOnce(&mut Self, &[u32]) -> T,
    ) -> T {
        let Some(mut pool) = self.page_pool.take().or_else(|| self.new_pool()) else {
            return T::default();
        };
        let mut maps = residence.page_tables.lock().unwrap_or_else(PoisonError::into_inner);
        maps.retain(|(filling, _)| filling.strong_count() > 0);
        let filling = Arc::downgrade(&pool.generation);
        let index =
            maps.iter().position(|(known, _)| known.ptr_eq(&filling)).unwrap_or_else(|| {
                maps.push((filling, vec![0; bytes.len() / (4 * PAGE_WORDS) + 1]));
                maps.len() - 1
            });
        let (places, first, mut sent) = (
            &mut maps[index].1,
            pool.allocation.address(pool.pages_used * (PAGE_WORDS + OVERLAP_WORDS)),
            Vec::new(),
        );
        for page in wanted.take(POOL_PAGES - pool.pages_used) {
            places[page] = first.1 + (sent.len() / 4) as u32;
            let (rest, end) =
                (&bytes[4 * PAGE_WORDS * page..], sent.len() + 4 * (PAGE_WORDS + OVERLAP_WORDS));
            sent.extend_from_slice(&rest[..rest.len().min(end - sent.len())]);
            sent.resize(end, 0);
            pool.pages_used += 1;
        }
        self.upload(&sent, first);
        self.page_pool = Some(pool);
        show(self, places)
    }

    fn new_pool(&mut self) -> Option<PagePool> {
        let Some(allocation) = self.allocator.allocate(TABLES, POOL_WORDS, 0) else {
            self.error.get_or_insert(GpuError::OutOfMemory);
            return None;
        };
        self.batch.require(allocation.address(0), POOL_WORDS as u32);
        Some(PagePool { allocation, pages_used: 0, generation: Arc::default() })
    }
}
