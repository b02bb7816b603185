//! The block: the unit of items by which buffers are padded and sparse launches are listed.

/// How many items make a block. No vector has more lanes, and none holds items of two blocks.
pub const BLOCK_SIZE: usize = 16;
