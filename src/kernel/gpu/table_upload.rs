//! Uploads [lookup tables](crate::kernel::LookupTable) (read-only arrays) to a GPU: whole if they fit, and otherwise
//! [page by page](super::pages) into a pool. Offsets are in 32-bit words of the [`TABLES`] heap, one GPU buffer, and an
//! *address* is a pair of a heap and an offset.
//!
//! A table's [`Residency`] records where it is on each GPU. The pool's *generation* changes whenever it is emptied,
//! which invalidates its page tables. A page's *overlap* repeats the start of the next, so that no read spans two. The
//! `batch` is the commands that have yet to be submitted.

use std::sync::{Arc, PoisonError};

use super::context::GpuContext;
use super::error::GpuError;
use super::memory::{Allocation, TABLES};
use super::pages::{OVERLAP_WORDS, PAGE_WORDS, POOL_PAGES, POOL_WORDS, PagePool, Residency};

impl GpuContext {
    /// The offset of a whole table, which is uploaded on the first call. Returns `None` if it does not fit beside the
    /// page pool, for which space is always kept.
    pub fn make_table_resident(&mut self, bytes: &[u8], residency: &Residency) -> Option<u32> {
        let mut allocations = residency.allocations.lock().unwrap_or_else(PoisonError::into_inner);
        allocations.retain(Allocation::is_alive);
        if let Some(allocation) =
            allocations.iter().find(|allocation| self.allocator.owns(allocation))
        {
            return Some(allocation.address(0).1);
        }
        let words = bytes.len() / 4 + OVERLAP_WORDS;
        let keep_free = if self.page_pool.is_some() { 0 } else { POOL_WORDS as u32 };
        let allocation = self.allocator.allocate(TABLES, words, keep_free)?;
        // Grow the heap to hold the allocation.
        self.batch.require(allocation.address(0), words as u32);
        self.upload(bytes, allocation.address(0));
        Some(allocations.push_mut(allocation).address(0).1)
    }

    /// Uploads the `wanted` pages of a table, as many as the pool has space for. Then calls `use_page_table` with the
    /// offset of each of the table's pages, which is 0 for one that is not resident.
    pub fn with_page_table<T: Default>(
        &mut self,
        (bytes, residency): (&[u8], &Residency),
        wanted: impl Iterator<Item = usize>,
        use_page_table: impl FnOnce(&mut Self, &[u32]) -> T,
    ) -> T {
        let Some(mut pool) = self.page_pool.take().or_else(|| self.new_pool()) else {
            return T::default();
        };
        let mut page_tables = residency.page_tables.lock().unwrap_or_else(PoisonError::into_inner);
        page_tables.retain(|(generation, _)| generation.strong_count() > 0);
        let generation = Arc::downgrade(&pool.generation);
        let index = page_tables
            .iter()
            .position(|(known, _)| known.ptr_eq(&generation))
            .unwrap_or_else(|| {
                page_tables.push((generation, vec![0; bytes.len() / (4 * PAGE_WORDS) + 1]));
                page_tables.len() - 1
            });
        let page_table = &mut page_tables[index].1;
        let first_free = pool.allocation.address(pool.pages_used * (PAGE_WORDS + OVERLAP_WORDS));
        let mut page_bytes = Vec::new();
        for page in wanted.take(POOL_PAGES - pool.pages_used) {
            page_table[page] = first_free.1 + (page_bytes.len() / 4) as u32;
            // Copy the page and its overlap, padded with zeros past the table's end.
            let (rest, end) = (
                &bytes[4 * PAGE_WORDS * page..],
                page_bytes.len() + 4 * (PAGE_WORDS + OVERLAP_WORDS),
            );
            page_bytes.extend_from_slice(&rest[..rest.len().min(end - page_bytes.len())]);
            page_bytes.resize(end, 0);
            pool.pages_used += 1;
        }
        self.upload(&page_bytes, first_free);
        self.page_pool = Some(pool);
        use_page_table(self, page_table)
    }

    fn new_pool(&mut self) -> Option<PagePool> {
        let keep_free = 0;
        let Some(allocation) = self.allocator.allocate(TABLES, POOL_WORDS, keep_free) else {
            self.error.get_or_insert(GpuError::OutOfMemory);
            return None;
        };
        self.batch.require(allocation.address(0), POOL_WORDS as u32);
        Some(PagePool { allocation, pages_used: 0, generation: Arc::default() })
    }
}
