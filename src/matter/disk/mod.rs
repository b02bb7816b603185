//! `[disk]`: glowing gas in the equatorial plane, or a picture that the gas carries around.

mod clouds;
mod footprint;
mod gas;
mod swirl;
mod texture;
mod thick;
mod thin;
mod wedge;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::interface::kind::{HasMedium, MatterKind};
use super::object::DiskLight;
use super::{Annulus, Medium, MediumSample, ShadingContext, SurfaceShader, Volume};
use crate::geodesic::RaySegment;
use crate::kernel::Real;
use crate::kerr::BlackHole;
use crate::spectrum::Blackbody;
use crate::texture::TextureSource;
use clouds::Clouds;
pub use gas::{Gas, Profile};
use thick::ThickDisk;
use thin::ThinDisk;
use wedge::BoundingWedge;

/// From this turbulence or transparency on, gas has no sharp edge.
const FULL_EDGE_FADE: f64 = 0.1;
const TEXTURE_KEY: &str = "disk.texture";

/// A picture for the disk.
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

/// A disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Disk {
    /// Its inner and its outer radius.
    pub edges: Annulus,
    /// Its picture. Without one it is glowing gas.
    pub texture: Option<DiskTexture>,
    /// Whether the gas carries that picture around.
    pub turning: bool,
    /// That gas.
    pub gas: Gas,
    /// A factor on its light.
    pub brightness: f64,
    /// A factor on how much of a beam it fills, from 0 to 1.
    pub opacity: f64,
    /// Its height over its radius, which is 0 for a thin disk.
    pub thickness: f64,
}

impl Disk {
    /// How far its gas thins out toward the edges: 0 for a smooth opaque disk, whose edges are sharp, and soon 1 for any other.
    fn edge_fade(&self) -> f64 {
        ((self.gas.turbulence + 1.0 - self.opacity) / FULL_EDGE_FADE).min(1.0)
    }

    /// A picture is taken to be as white as gas at its default temperature.
    pub(super) fn as_light(&self, hole: BlackHole) -> DiskLight {
        let Gas { temperature: kelvin, ref colors, profile, .. } = self.gas;
        let color = colors.first().copied().unwrap_or(Blackbody::new(kelvin as f32).color());
        let hottest = if profile == Profile::PageThorne {
            gas::PEAK_RADIUS_OVER_ISCO * hole.isco()
        } else {
            0.0
        };
        DiskLight {
            color: color * (self.brightness * self.opacity) as f32,
            kelvin,
            radius: hottest.max(self.edges.inner),
        }
    }
}

impl MatterKind for Disk {
    fn annulus(&self) -> Option<Annulus> {
        Some(self.edges)
    }

    fn faded_edge(&self) -> f64 {
        if self.is_textured() || self.edge_fade() < 1.0 {
            0.0
        } else {
            gas::implicit_field::faded_edge(self.edges)
        }
    }

    fn volume(&self, _: BlackHole) -> Option<Volume> {
        (self.thickness > 0.0).then(|| Volume::disk_thickness(self.edges, self.thickness))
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
            DiskTexture::Swirl => None,
        }
    }

    fn brightness_factors(&self) -> Vec<f64> {
        // In the visible, a disk's light goes about as its temperature to the fourth.
        vec![self.brightness, self.opacity, self.gas.temperature.powi(4)]
    }

    fn surface(&self, stage: &ShadingContext) -> Option<Box<dyn SurfaceShader>> {
        self.volume(stage.view.hole).is_none().then(|| Box::new(ThinDisk::new(self, stage)) as _)
    }
}

impl HasMedium for Disk {
    type Medium = DiskMedium;

    fn medium(&self, stage: &ShadingContext) -> Option<DiskMedium> {
        let wedge = BoundingWedge::new(self.volume(stage.view.hole)?, stage);
        let medium = if self.is_textured()
            || self.gas.turbulence == 0.0
            || self.thickness <= clouds::MIN_CLOUD_THICKNESS
        {
            DiskMedium::Layer(ThickDisk::new(wedge, self, stage).into())
        } else {
            DiskMedium::Clouds(Clouds::new(wedge, self, stage).into())
        };
        Some(medium)
    }
}

/// A disk that has a thickness.
pub enum DiskMedium {
    Layer(Box<ThickDisk>),
    Clouds(Box<Clouds>),
}

impl Medium for DiskMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V> {
        match self {
            Self::Layer(layer) => layer.sample(piece, live),
            Self::Clouds(clouds) => clouds.sample(piece, live),
        }
    }
}
