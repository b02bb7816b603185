//! TODO: say what this folder is for.

pub(crate) mod built_in;
pub(crate) mod defaults;
pub(crate) mod draft;
pub(crate) mod files;
pub(crate) mod key_path;
pub(crate) mod normalize;
pub(crate) mod spelling;
pub(crate) mod write_back;
