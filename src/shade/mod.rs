//! Shading: from beams to light. It integrates no geodesic.
//!
//! One scale serves all light. At a brightness of 1, a white texel has luminance 1, and so has the
//! disk's peak temperature, unshifted.

mod assets;
mod disk;
mod hash;
mod spectrum;
mod stars;
mod texture;

use std::path::PathBuf;

use nalgebra::{Matrix3, Rotation3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use assets::read_at_most;
pub use assets::{Assets, LoadError};
pub use disk::{Disk, DiskTexture, Gas, Profile};
pub use spectrum::{Blackbody, Shifts};
pub use stars::Frame;
pub(crate) use texture::builtin::MILKY_WAY_JPEG;

use crate::angle::{Degrees, Turn};
use crate::beams::{Beam, PIXEL_SPREAD, Tile};
use crate::color::Linear;
use crate::trace::Optics;
use disk::DiskShader;
use spectrum::TexelShift;
use stars::{Gatherer, Sight};
use texture::{Footprint, Texture};

/// The standard deviation of a star's image, in pixels. Any narrower, and its flux would vary as
/// it moved across them.
const STAR_SPREAD: f32 = 0.6;

/// A panorama for the sky.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SkyTexture {
    /// ESO's photograph of the Milky Way.
    MilkyWay,
    /// Colored checks of 10°, a test pattern.
    Grid,
    /// Stars on deep purple and blue clouds.
    Nebula,
    /// Black.
    None,
    /// An image file.
    #[serde(untagged)]
    File(PathBuf),
}

/// A list of stars.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Catalog {
    /// The 9,095 stars of the Bright Star Catalogue.
    Bright,
    /// No stars.
    None,
    /// A CSV file.
    #[serde(untagged)]
    File(PathBuf),
}

/// How the sky looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// Its panorama.
    pub texture: SkyTexture,
    /// A factor on the panorama's light.
    pub brightness: f64,
    /// How it is turned, stars included.
    pub turn: Turn,
    /// Where stars belong on the panorama.
    pub frame: Frame,
}

/// Which stars there are.
#[derive(Clone, Debug, PartialEq)]
pub struct Stars {
    /// The stars that are listed.
    pub catalog: Catalog,
    /// How many seeded faint stars are added.
    pub faint: u32,
    /// Which those are.
    pub seed: u32,
    /// A factor on the light of all.
    pub brightness: f64,
}

/// All that shading depends on. It can change without a new trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// The sky.
    pub sky: Sky,
    /// The stars.
    pub stars: Stars,
    /// The disk, if there is one.
    pub disk: Option<Disk>,
    /// Which effects of the shifts are shown.
    pub shifts: Shifts,
    /// The camera's azimuth φ.
    pub azimuth: Degrees,
    /// The time of the picture, in M.
    pub time: f64,
}

/// The light in one pixel, by where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passes {
    pub disk: Linear,
    /// Its alpha is how much of the sky is in sight.
    pub sky: Linear,
    pub stars: Linear,
}

impl Passes {
    #[inline]
    pub fn total(&self) -> Linear {
        self.disk + self.sky + self.stars
    }
}

pub(crate) struct Shader<'a> {
    disk: Option<DiskShader<'a>>,
    panorama: Option<&'a Texture>,
    stars: Option<Gatherer<'a>>,
    panorama_from_map: Matrix3<f32>,
    texel_shift: TexelShift,
    sky_brightness: f32,
    star_brightness: f32,
}

impl<'a> Shader<'a> {
    pub fn new(optics: &Optics, look: &Look, assets: &'a Assets) -> Self {
        let hole_from_map = Rotation3::from_axis_angle(&Vector3::z_axis(), look.azimuth.radians());
        let disk = look.disk.as_ref().zip(optics.disk);
        Self {
            disk: disk.map(|(disk, edges)| {
                DiskShader::new(look, disk, assets.disk(), optics.camera.hole(), edges)
            }),
            panorama: assets.sky().filter(|_| look.sky.brightness > 0.0),
            stars: assets
                .stars()
                .map(|field| Gatherer::new(field, look.shifts, star_radius(optics))),
            panorama_from_map: (look.sky.turn.rotation().inverse() * hole_from_map).matrix().cast(),
            texel_shift: TexelShift::new(look.shifts),
            sky_brightness: look.sky.brightness as f32,
            star_brightness: look.stars.brightness as f32,
        }
    }

    /// Adds the light of a tile's beams to its pixels.
    pub fn shade(&self, tile: &Tile, pixels: &mut [Passes]) {
        let (mut sights, mut seers) = (Vec::new(), Vec::new());
        for beam in &tile.beams {
            // Many small beams average each other, so they can do with rounder footprints.
            let longest = (48.0 * beam.spread[0].min(beam.spread[1]) / PIXEL_SPREAD).max(6.0);
            let disk = self.disk_light(tile, beam, longest);
            let (clear, mut sky) = (1.0 - disk.alpha(), Linear::NONE);
            if let Some(patch) = beam.sky.as_ref().filter(|_| clear > 0.0) {
                let direction = self.panorama_from_map * patch.direction;
                let [right, down] = patch.slopes.map(|slope| self.panorama_from_map * slope);
                if let Some(panorama) = self.panorama {
                    let axes = [right * beam.spread[0], down * beam.spread[1]];
                    let texel = panorama.sample(&Footprint::on_sphere(direction, axes, longest));
                    sky = texel * self.texel_shift.factor(patch.shift) * self.sky_brightness;
                }
                sky = sky.with_alpha(1.0) * clear;
                if self.stars.is_some() {
                    // The tent widens what it sums.
                    let tent = if beam.share.is_some() { PIXEL_SPREAD } else { 0.0 };
                    let spread = (STAR_SPREAD.powi(2) - tent.powi(2)).sqrt();
                    sights.push(Sight {
                        direction,
                        axes: [right * spread, down * spread],
                        shift: patch.shift,
                    });
                    seers.push((beam, clear * self.star_brightness));
                }
            }
            tile.spread(beam, |index, weight| {
                pixels[index].disk += disk * weight;
                pixels[index].sky += sky * weight;
            });
        }
        let starlight = self.stars.iter().flat_map(|stars| stars.gather(&sights));
        for ((beam, gain), light) in seers.into_iter().zip(starlight) {
            tile.spread(beam, |index, weight| pixels[index].stars += light * (gain * weight));
        }
    }

    /// The images of the disk in a beam, each over the next.
    #[inline]
    fn disk_light(&self, tile: &Tile, beam: &Beam, longest: f32) -> Linear {
        let mut light = Linear::NONE;
        if let Some(disk) = &self.disk {
            for patch in tile.patches(beam) {
                if light.alpha() < 1.0 {
                    light += disk.light(patch, longest) * (1.0 - light.alpha());
                }
            }
        }
        light
    }
}

/// The angular size of a star. It is far under a pixel, and just enough to cover the curvature of
/// a footprint on the Einstein ring, which would otherwise break a star's ring into beads.
fn star_radius(optics: &Optics) -> f32 {
    let (width, r) = (optics.camera.pixel_width(optics.size), optics.camera.placement().r);
    // A distant camera's pixel spans the change of the deflection 4/b across it, here at b = 20.
    let (pixel, einstein) =
        if r.is_finite() { (width, 2.0 / r.sqrt()) } else { (width / 100.0, 1.0) };
    (pixel * (0.7 * pixel / einstein).clamp(0.004, 0.05)).max(1e-7) as f32
}
