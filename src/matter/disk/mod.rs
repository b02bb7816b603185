//! `[disk]`: glowing gas in the equatorial plane, or a picture that the gas carries around.

mod clouds;
mod cover;
mod flat;
mod gas;
mod octaves;
mod picture;
mod shine;
mod spot;
mod swirl;
mod thick;
mod thin;
mod turbulence;
mod wedge;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::object::Lamp;
use super::{Annulus, AnyMedium, Kind, Medium, Sample, Stage, Surfaces, Volume};
use crate::geodesic::Piece;
use crate::kerr::BlackHole;
use crate::lanes::Real;
use crate::spectrum::Blackbody;
use crate::texture::Source;
use clouds::Clouds;
pub use gas::{Gas, Profile};
use thick::ThickDisk;
use thin::ThinDisk;
use wedge::Wedge;

/// From this turbulence or transparency on, gas has no sharp edge.
const THINNED_FROM: f64 = 0.1;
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
    fn thinning(&self) -> f64 {
        ((self.gas.turbulence + 1.0 - self.opacity) / THINNED_FROM).min(1.0)
    }

    /// A picture is taken to be as white as gas at its default temperature.
    pub(super) fn lamp(&self, hole: BlackHole) -> Lamp {
        let Gas { temperature: kelvin, ref colors, profile, .. } = self.gas;
        let color = colors.first().copied().unwrap_or(Blackbody::new(kelvin as f32).color());
        let hottest = if profile == Profile::PageThorne { gas::HOTTEST * hole.isco() } else { 0.0 };
        Lamp {
            light: color * (self.brightness * self.opacity) as f32,
            kelvin,
            radius: hottest.max(self.edges.inner),
        }
    }
}

impl Kind for Disk {
    fn ring(&self) -> Option<Annulus> {
        Some(self.edges)
    }

    fn bare_rim(&self) -> f64 {
        if self.is_painted() || self.thinning() < 1.0 { 0.0 } else { cover::bare_rim(self.edges) }
    }

    fn volume(&self, _: BlackHole) -> Option<Volume> {
        (self.thickness > 0.0).then(|| Volume::walled(self.edges, self.thickness))
    }

    fn is_timed(&self) -> bool {
        if self.is_painted() { self.turning } else { self.gas.turbulence > 0.0 }
    }

    fn is_painted(&self) -> bool {
        self.texture.is_some()
    }

    fn texture(&self) -> Option<(&'static str, Source)> {
        match self.texture.as_ref()? {
            DiskTexture::File(path) => Some((TEXTURE_KEY, Source::File(path.clone()))),
            DiskTexture::Swatches => Some((TEXTURE_KEY, Source::Swatches)),
            DiskTexture::Swirl => None,
        }
    }

    fn levels(&self) -> Vec<f64> {
        // In the visible, a disk's light goes about as its temperature to the fourth.
        vec![self.brightness, self.opacity, self.gas.temperature.powi(4)]
    }

    fn surface(&self, stage: &Stage) -> Option<Box<dyn Surfaces>> {
        self.volume(stage.setting.hole).is_none().then(|| Box::new(ThinDisk::new(self, stage)) as _)
    }

    fn medium(&self, stage: &Stage) -> Option<AnyMedium> {
        let wedge = Wedge::new(self.volume(stage.setting.hole)?, stage);
        let medium = if self.is_painted()
            || self.gas.turbulence == 0.0
            || self.thickness <= clouds::FLATTEST
        {
            DiskMedium::Layer(ThickDisk::new(wedge, self, stage).into())
        } else {
            DiskMedium::Clouds(Clouds::new(wedge, self, stage).into())
        };
        Some(AnyMedium::Disk(medium.into()))
    }
}

/// A disk that has a thickness.
pub enum DiskMedium {
    Layer(Box<ThickDisk>),
    Clouds(Box<Clouds>),
}

impl Medium for DiskMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        match self {
            Self::Layer(layer) => layer.sample(piece, live),
            Self::Clouds(clouds) => clouds.sample(piece, live),
        }
    }
}
