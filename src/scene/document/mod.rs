//! The scene as an editable TOML document: the [`Draft`].
//!
//! A draft keeps the text that was written and a *normalized* table of its values, in which every name has its
//! canonical spelling and every value its canonical type. A *key* is one setting, such as `camera.r`, and an *override*
//! is a value that is set afterward, as by `--set`.
//!
//! | file | its job |
//! | --- | --- |
//! | `draft` | opens a scene, and starts validation |
//! | `built_in` | the scenes that are compiled in |
//! | `source` | a file's bytes, and the text that they stand for |
//! | `normalize`, `unknown_key` | makes the normalized table, and rejects unknown keys and values that are out of range |
//! | `key_path` | finds a value by a dotted path such as `object.2.radius` |
//! | `editing`, `overrides` | sets and unsets keys; records those changes, and what in the text they displace |
//! | `defaults` | reads keys with their defaults filled in |
//! | `files` | the files that a scene names |
//! | `write_back` | writes the overrides into the file's bytes, and changes no others |
//! | `layout`, `splicing`, `format` | where each key stands in the text; how one is changed there; new TOML |

mod built_in;
mod defaults;
mod draft;
mod editing;
mod files;
mod format;
pub mod key_path;
mod layout;
mod normalize;
mod overrides;
mod source;
mod splicing;
mod unknown_key;
mod write_back;

pub use built_in::{BUILT_IN, BuiltIn};
pub use draft::Draft;
