//! The last stage of the pipeline: pictures and animations are encoded to files, or to any writer.
//!
//! | to | use |
//! | --- | --- |
//! | write one picture | [`save`] or [`write()`], in a [`Format`] |
//! | write frames into a video | [`Mp4`] or [`Gif`] |
//! | render and write a whole job | an [`Order`], checked as a [`Target`] and run by a [`Delivery`] |
//! | draw a scientific figure | [`plot`] |
//! | report on one ray | [`RayDiagnostics`] |
//!
//! Each file is tagged with its color space if its format allows, and is replaced whole or not at all: see
//! [`Destination`].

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
