//! Tables on a GPU. One that fits is sent whole. A larger one, such as a huge sky, is cut into pages, of which the
//! device holds a pool. A kernel that reads a missing page gets zeros, says which it was, and is run again.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::Fault;
use super::memory::{ASSETS, Room};
use super::session::Session;

/// The words in a page. It also holds the first few of the next, so that no read spans two.
pub const PAGE: usize = 1024;
pub const OVERLAP: usize = 8;
/// How many pages the pool has, which take 32 MiB.
const POOL: usize = 8000;
const POOL_WORDS: usize = POOL * (PAGE + OVERLAP);

/// Where a table is, on each GPU that has read it.
#[derive(Debug, Default)]
pub struct Residence {
    whole: Mutex<Vec<Room>>,
    /// For each filling of a pool, the word at which each page is, or 0.
    paged: Mutex<Vec<(Weak<()>, Vec<u32>)>>,
}

/// The room that all paged tables share. It is filled from its start, and emptied all at once.
pub struct Pool {
    room: Room,
    used: usize,
    /// Stands for the pages that are in it now, and is replaced when it is emptied.
    filling: Arc<()>,
}

impl Pool {
    /// Empties it, unless it has room for this many more pages. Returns whether it did.
    pub fn make_room(&mut self, pages: usize) -> bool {
        let is_full = self.used + pages > POOL;
        if is_full {
            (self.used, self.filling) = (0, Arc::default());
        }
        is_full
    }
}

impl Session {
    /// The word at which a table is whole, if it fits beside the pool.
    pub fn whole(&mut self, bytes: &[u8], residence: &Residence) -> Option<u32> {
        let mut rooms = residence.whole.lock().unwrap_or_else(PoisonError::into_inner);
        rooms.retain(Room::exists);
        if let Some(room) = rooms.iter().find(|room| self.memory.owns(room)) {
            return Some(room.at(0).1);
        }
        let words = bytes.len() / 4 + OVERLAP;
        let spare = if self.pool.is_some() { 0 } else { POOL_WORDS as u32 };
        let room = self.memory.allocate(ASSETS, words, spare)?;
        self.batch.need(room.at(0), words as u32);
        self.upload(bytes, room.at(0));
        Some(rooms.push_mut(room).at(0).1)
    }

    /// Shows a closure the word at which each of a table's pages is, after sending those that are `wanted`, as far as
    /// they fit.
    pub fn paged<T: Default>(
        &mut self,
        (bytes, residence): (&[u8], &Residence),
        wanted: impl Iterator<Item = usize>,
        show: impl FnOnce(&mut Self, &[u32]) -> T,
    ) -> T {
        let Some(mut pool) = self.pool.take().or_else(|| self.new_pool()) else {
            return T::default();
        };
        let mut maps = residence.paged.lock().unwrap_or_else(PoisonError::into_inner);
        maps.retain(|(filling, _)| filling.strong_count() > 0);
        let filling = Arc::downgrade(&pool.filling);
        let index =
            maps.iter().position(|(known, _)| known.ptr_eq(&filling)).unwrap_or_else(|| {
                maps.push((filling, vec![0; bytes.len() / (4 * PAGE) + 1]));
                maps.len() - 1
            });
        let (places, first, mut sent) =
            (&mut maps[index].1, pool.room.at(pool.used * (PAGE + OVERLAP)), Vec::new());
        for page in wanted.take(POOL - pool.used) {
            places[page] = first.1 + (sent.len() / 4) as u32;
            let (rest, end) = (&bytes[4 * PAGE * page..], sent.len() + 4 * (PAGE + OVERLAP));
            sent.extend_from_slice(&rest[..rest.len().min(end - sent.len())]);
            sent.resize(end, 0);
            pool.used += 1;
        }
        self.upload(&sent, first);
        self.pool = Some(pool);
        show(self, places)
    }

    fn new_pool(&mut self) -> Option<Pool> {
        let Some(room) = self.memory.allocate(ASSETS, POOL_WORDS, 0) else {
            self.fault.get_or_insert(Fault::Full);
            return None;
        };
        self.batch.need(room.at(0), POOL_WORDS as u32);
        Some(Pool { room, used: 0, filling: Arc::default() })
    }
}
