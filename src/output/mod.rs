//! Pictures and films as files, or to any writer. Each is tagged with its color space where its format
//! can be, and a file is replaced whole or not at all.

mod delivery;
mod destination;
mod lens_shaders;
mod panorama;
pub mod plot;
mod radio;
mod ray_diagnostics;
mod still;
mod video;

pub use delivery::frame_list::FrameList;
#[cfg(feature = "cli")]
pub(crate) use delivery::target::OutputKind;
pub use delivery::target::{DeliveryError, Order, Target, is_picture};
pub use delivery::{Delivery, Receipt, Watch};
pub use destination::{Destination, abandon_writes};
pub use lens_shaders::lens_shaders;
pub use ray_diagnostics::RayDiagnostics;
pub use still::exr::channels;
pub use still::{Format, holds_scene, save, save_st_map, write, write_st_map};
pub use video::codec::Codec;
pub use video::gif::Gif;
pub use video::mp4::Mp4;
pub(crate) use video::palette::Palette;
