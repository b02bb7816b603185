//! The scene as an editable TOML document: the [`Draft`].
//!
//! A draft keeps the text that was written and a *normalized* table of its values, in which every name has its
//! canonical spelling and every value its canonical type. A *key* is one setting, such as `camera.r`, and an *override*
//! is a value that is set afterward, as by `--set`.
//!
//! | file | its job |
//! | --- | --- |
//! | `draft` | opens a scene, sets keys, and starts validation |
//! | `built_in` | the scenes that are compiled in |
//! | `normalize` | makes the normalized table, and rejects unknown keys and values that are out of range |
//! | `key_path` | finds a value by a dotted path such as `object.2.radius` |
//! | `defaults` | reads keys with their defaults filled in, and unsets keys |
//! | `files` | the files that a scene names |
//! | `write_back` | writes the overrides into the text, and keeps its comments and layout |

mod built_in;
mod defaults;
mod draft;
mod files;
pub mod key_path;
mod normalize;
pub mod write_back;

pub use built_in::{BUILT_IN, BuiltIn};
pub use draft::Draft;
