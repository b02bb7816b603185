//! Pictures and films as files, or to any writer. Each is tagged with its color space where its format
//! can be, and a file is replaced whole or not at all.

mod codec;
mod delivery;
mod destination;
mod exr;
mod fits;
mod frames;
mod gif;
mod jpeg;
mod mp4;
mod palette;
mod panorama;
pub mod plot;
mod png;
mod shaders;
mod spherical;
mod still;
mod story;
mod target;

pub use codec::Codec;
pub use delivery::{Delivery, Receipt, Watch};
pub use destination::{Destination, abandon_writes};
pub use exr::channels;
pub use frames::FrameList;
pub use gif::Gif;
pub use mp4::Mp4;
pub(crate) use palette::Palette;
pub use shaders::lens_shaders;
pub use still::{Format, holds_scene, save, save_st_map, write, write_st_map};
pub use story::Story;
#[cfg(feature = "cli")]
pub(crate) use target::Kind;
pub use target::{DeliveryError, Order, Target, is_picture};
