//! Tables on a GPU. One that fits is sent whole. A larger one, such as a huge sky, is cut into pages, of which the
//! device holds a pool. A kernel that reads a missing page gets zeros, says which it was, and is run again.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::GpuError;
use super::context::GpuContext;
use super::memory::{Allocation, TABLES};

/// The words in a page. It also holds the first few of the next, so that no read spans two.
pub const PAGE_WORDS: usize = 1024;
pub const OVERLAP_WORDS: usize = 8;
/// How many pages the pool has, which take 32 MiB.
const POOL_PAGES: usize = 8000;
const POOL_WORDS: usize = POOL_PAGES * (PAGE_WORDS + OVERLAP_WORDS);

/// Where a table is, on each GPU that has read it.
#[derive(Debug, Default)]
pub struct Residency {
    allocations: Mutex<Vec<Allocation>>,
    /// For each filling of a pool, the word at which each page is, or 0.
    page_tables: Mutex<Vec<(Weak<()>, Vec<u32>)>>,
}

/// The room that all paged tables share. It is filled from its start, and emptied all at once.
pub struct PagePool {
    allocation: Allocation,
    pages_used: usize,
    /// Stands for the pages that are in it now, and is replaced when it is emptied.
    generation: Arc<()>,
}

impl PagePool {
    /// Empties it, unless it has room for this many more pages. Returns whether it did.
    pub fn evict_if_full(&mut self, pages: usize) -> bool {
        let is_full = self.pages_used + pages > POOL_PAGES;
        if is_full {
            (self.pages_used, self.generation) = (0, Arc::default());
        }
        is_full
    }
}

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
