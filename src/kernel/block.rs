//! The block: a run of consecutive work items of a compute kernel. Buffers are padded by blocks, a bit set of items has
//! one word for each, and a *sparse* launch runs only the blocks in a list.

/// The number of items in a block. No SIMD vector has more lanes, and none holds items of two blocks.
pub const BLOCK_SIZE: usize = 16;
