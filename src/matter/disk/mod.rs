//! A scene file's `[disk]`: the accretion disk, as glowing gas or as a texture that the gas carries around.
//!
//! The disk is rendered in one of three ways:
//!
//! | disk | rendered by | as |
//! | --- | --- | --- |
//! | no thickness | `thin` | a surface in the equatorial plane |
//! | thick, and smooth, textured or nearly flat | `thick` | the thin disk, spread into a Gaussian layer |
//! | thick and turbulent | `clouds` | a ray-marched volume of procedural clouds |
//!
//! `gas` has the procedural gas that the thin disk and the clouds share. Light paths, frequency shifts and travel times
//! follow general relativity, and the gas's pattern is chosen by eye: `docs/physics.md` lists what is art.

mod clouds;
mod footprint;
mod gas;
mod swirl;
mod texture;
mod thick;
mod thin;
mod wedge;

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::interface::kind::{HasMedium, MatterKind};
use super::object::DiskLight;
use super::{Annulus, Medium, MediumSample, ShadingContext, SurfaceShader, Volume};
use crate::geodesic::RaySegment;
use crate::kernel::Real;
use crate::kerr::BlackHole;
use crate::spectrum::Blackbody;
use crate::texture::{Texture, TextureSource};
use clouds::Clouds;
pub use gas::{Gas, Profile};
use thick::ThickDisk;
use thin::ThinDisk;
use wedge::BoundingWedge;

/// The sum of the turbulence and the transparency, 1 − opacity, from which the gas fades out fully toward its edges.
const FULL_EDGE_FADE: f64 = 0.1;
/// The setting's name in a scene file, by which the loaded texture is also found.
const TEXTURE_KEY: &str = "disk.texture";

/// A texture for the disk.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DiskTexture {
    /// Paint swatches, a test pattern that shows each image of the disk.
    Swatches,
    /// White-yellow through orange to deep red, with a gentle swirl.
    Swirl,
    /// An image file.
    #[serde(untagged)]
    File(PathBuf),
}

/// The settings of an accretion disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Disk {
    /// The disk's inner and outer radius, in units of the hole's mass.
    pub edges: Annulus,
    /// The texture. Without one, the disk is glowing gas.
    pub texture: Option<DiskTexture>,
    /// Whether the gas carries the texture around its orbits.
    pub turning: bool,
    /// The gas's temperature, dust and turbulence.
    pub gas: Gas,
    /// A factor on the disk's radiance.
    pub brightness: f64,
    /// A factor on the disk's opacity, from 0 to 1.
    pub opacity: f64,
    /// The scale height over the radius, H/r. It is 0 for a thin disk.
    pub thickness: f64,
}

impl Disk {
    /// How fully the gas fades out toward the disk's edges, from 0 to 1. A smooth, opaque disk has 0 and sharp edges. A
    /// little turbulence or transparency takes it to 1.
    fn edge_fade(&self) -> f64 {
        ((self.gas.turbulence + 1.0 - self.opacity) / FULL_EDGE_FADE).min(1.0)
    }

    /// The factor that takes the brightest part of a dark texture to white, or 1 for any other disk. `textures` are the
    /// loaded ones, by their scene keys. Details under a 256th of the texture's width are averaged first.
    pub(crate) fn gain_to_white(&self, textures: &[(&str, Arc<Texture>)]) -> f64 {
        let Some((_, texture)) = textures.iter().find(|(key, _)| *key == TEXTURE_KEY) else {
            return 1.0;
        };
        let level = texture.mip_level_within(256);
        let peak = level.values().iter().map(|texel| texel.greatest_channel()).fold(0.0, f32::max);
        if peak > 0.0 { f64::from(peak.min(1.0)).recip() } else { 1.0 }
    }

    /// The inner disk as a light source for planets: its peak color, temperature and hottest radius. The texture is
    /// ignored, so a textured disk lights them as gas at the default temperature does.
    pub(super) fn as_light(&self, hole: BlackHole) -> DiskLight {
        let Gas { temperature: kelvin, ref colors, profile, .. } = self.gas;
        let color = colors.first().copied().unwrap_or(Blackbody::new(kelvin as f32).color());
        let peak_radius = if profile == Profile::PageThorne {
            gas::PEAK_RADIUS_OVER_ISCO * hole.isco()
        } else {
            0.0
        };
        DiskLight {
            color: color * (self.brightness * self.opacity) as f32,
            kelvin,
            radius: peak_radius.max(self.edges.inner),
        }
    }
}

impl MatterKind for Disk {
    fn annulus(&self) -> Option<Annulus> {
        Some(self.edges)
    }

    /// The width of the empty zone at each edge, as a fraction of the radius. It is 0 for a sharp edge.
    fn faded_edge(&self) -> f64 {
        if self.is_textured() || self.edge_fade() < 1.0 {
            0.0
        } else {
            gas::implicit_field::faded_edge(self.edges)
        }
    }

    /// The region that holds the disk's participating medium, if it has one.
    fn volume(&self, _: BlackHole) -> Option<Volume> {
        (self.thickness > 0.0).then(|| Volume::thick_disk(self.edges, self.thickness))
    }

    fn is_time_dependent(&self) -> bool {
        if self.is_textured() { self.turning } else { self.gas.turbulence > 0.0 }
    }

    fn is_textured(&self) -> bool {
        self.texture.is_some()
    }

    fn texture(&self) -> Option<(&'static str, TextureSource)> {
        match self.texture.as_ref()? {
            DiskTexture::File(path) => Some((TEXTURE_KEY, TextureSource::File(path.clone()))),
            DiskTexture::Swatches => Some((TEXTURE_KEY, TextureSource::Swatches)),
            DiskTexture::Swirl => None, // It is procedural, so there is nothing to load.
        }
    }

    /// Numbers to which the brightness is roughly proportional, so that motion blur can sample time more finely where
    /// they change.
    fn brightness_factors(&self) -> Vec<f64> {
        // In the visible, a disk's radiance goes roughly as the fourth power of its temperature.
        vec![self.brightness, self.opacity, self.gas.temperature.powi(4)]
    }

    fn surface(&self, context: &ShadingContext) -> Option<Box<dyn SurfaceShader>> {
        self.volume(context.view.hole)
            .is_none()
            .then(|| Box::new(ThinDisk::new(self, context)) as _)
    }
}

impl HasMedium for Disk {
    type Medium = DiskMedium;

    fn medium(&self, context: &ShadingContext) -> Option<DiskMedium> {
        // The wedge is the region about the midplane in which rays are marched.
        let wedge = BoundingWedge::new(self.volume(context.view.hole)?, context);
        let medium = if self.is_textured()
            || self.gas.turbulence == 0.0
            || self.thickness <= clouds::MIN_CLOUD_THICKNESS
        {
            DiskMedium::Layer(ThickDisk::new(wedge, self, context).into())
        } else {
            DiskMedium::Clouds(Clouds::new(wedge, self, context).into())
        };
        Some(medium)
    }
}

/// The participating medium of a disk that has a thickness.
pub enum DiskMedium {
    Layer(Box<ThickDisk>),
    Clouds(Box<Clouds>),
}

impl Medium for DiskMedium {
    /// The emission and optical depth of one step of a ray, for each SIMD lane that is `live`.
    #[inline(always)]
    fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        match self {
            Self::Layer(layer) => layer.sample(segment, live),
            Self::Clouds(clouds) => clouds.sample(segment, live),
        }
    }
}
