//! Demand paging of [lookup tables](crate::kernel::LookupTable) on a GPU, as in virtual texturing.
//!
//! A table that fits is uploaded whole. A larger one, such as a huge panorama, is cut into pages, some of which are
//! resident in a pool. A shader that reads a missing page gets zeros and reports the miss; the CPU then uploads the
//! page and runs the shader again. This file has the state, and [`table_upload`](super::table_upload) does the uploads.

use std::sync::{Arc, Mutex, Weak};

use super::memory::Allocation;

/// The number of a table's 32-bit words in a page. `recorder/frame.wgsl` has this number too.
pub const PAGE_WORDS: usize = 1024;
/// Each resident page is followed by this many words of the next, so that no read spans two pages.
pub const OVERLAP_WORDS: usize = 8;
/// The number of pages in the pool, which take 32 MiB.
pub const POOL_PAGES: usize = 8000;
pub const POOL_WORDS: usize = POOL_PAGES * (PAGE_WORDS + OVERLAP_WORDS);

/// Where one lookup table is, on each GPU that has read it.
#[derive(Debug, Default)]
pub struct Residency {
    /// The whole copies, one for each GPU on which the table fits.
    pub(super) allocations: Mutex<Vec<Allocation>>,
    /// A page table for each live [generation](PagePool::generation) of a pool: the offset of each page, in words of
    /// the GPU buffer that holds all tables, or 0 if the page is not resident.
    pub(super) page_tables: Mutex<Vec<(Weak<()>, Vec<u32>)>>,
}

/// The cache of pages that all paged tables on one GPU share. It fills from its start, and is emptied all at once.
pub struct PagePool {
    pub(super) allocation: Allocation,
    pub(super) pages_used: usize,
    /// Identifies the pool's current contents. Emptying the pool replaces it, which invalidates every page table that
    /// holds a weak reference to it.
    pub(super) generation: Arc<()>,
}

impl PagePool {
    /// Empties the pool, unless it has space for this many more pages. Returns whether it was emptied.
    pub fn evict_if_full(&mut self, pages: usize) -> bool {
        let is_full = self.pages_used + pages > POOL_PAGES;
        if is_full {
            (self.pages_used, self.generation) = (0, Arc::default());
        }
        is_full
    }
}
