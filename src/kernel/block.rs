//! The block: a run of consecutive work items, which is the unit of buffer padding, of bit sets and of sparse launches.

/// The number of items in a block. No SIMD vector has more lanes, and none holds items of two blocks.
pub const BLOCK_SIZE: usize = 16;
