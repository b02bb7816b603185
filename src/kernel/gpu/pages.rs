//! Tables on a GPU. One that fits is sent whole. A larger one, such as a huge sky, is cut into pages, of which the
//! device holds a pool. A kernel that reads a missing page gets zeros, says which it was, and is run again.

use std::sync::{Arc, Mutex, Weak};

use super::memory::Allocation;

/// The words in a page. It also holds the first few of the next, so that no read spans two.
pub const PAGE_WORDS: usize = 1024;
pub const OVERLAP_WORDS: usize = 8;
/// How many pages the pool has, which take 32 MiB.
pub const POOL_PAGES: usize = 8000;
pub const POOL_WORDS: usize = POOL_PAGES * (PAGE_WORDS + OVERLAP_WORDS);

/// Where a table is, on each GPU that has read it.
#[derive(Debug, Default)]
pub struct Residency {
    pub(super) allocations: Mutex<Vec<Allocation>>,
    /// For each filling of a pool, the word at which each page is, or 0.
    pub(super) page_tables: Mutex<Vec<(Weak<()>, Vec<u32>)>>,
}

/// The room that all paged tables share. It is filled from its start, and emptied all at once.
pub struct PagePool {
    pub(super) allocation: Allocation,
    pub(super) pages_used: usize,
    /// Stands for the pages that are in it now, and is replaced when it is emptied.
    pub(super) generation: Arc<()>,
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
