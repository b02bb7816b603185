//! TODO: say what this folder is for.

pub(crate) mod lookup_table;
pub(crate) mod soa_buffer;
pub(crate) mod soa_storage;
pub(crate) mod tabulated;
