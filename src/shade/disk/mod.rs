//! The light of the disk: glowing gas, or a picture that the gas carries around.

mod gas;
mod noise;
mod swirl;
mod turbulence;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spectrum::{Shifts, TexelShift};
use super::texture::{Footprint, Texture};
use crate::beams::DiskPatch;
use crate::color::Linear;
use crate::kerr::BlackHole;
use crate::trace::Annulus;
use gas::GasShader;
pub use gas::{Gas, Profile};
use swirl::Swirl;
use turbulence::Spot;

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

/// How the disk looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Disk {
    /// Its picture. Without one it is glowing gas.
    pub texture: Option<DiskTexture>,
    /// That gas.
    pub gas: Gas,
    /// A factor on its light.
    pub brightness: f64,
    /// A factor on how much of a beam it fills, from 0 to 1.
    pub opacity: f64,
}

enum Surface<'a> {
    Gas(GasShader),
    Swirl(Swirl),
    Picture(&'a Texture),
}

pub(super) struct DiskShader<'a> {
    surface: Surface<'a>,
    hole: BlackHole,
    isco: f32,
    outer: f32,
    shifts: Shifts,
    texel_shift: TexelShift,
    gain: Linear,
    azimuth: f32,
    time: f64,
}

impl<'a> DiskShader<'a> {
    pub fn new(
        look: &super::Look,
        disk: &Disk,
        texture: Option<&'a Texture>,
        hole: BlackHole,
        edges: Annulus,
    ) -> Self {
        let surface = match texture {
            Some(texture) => Surface::Picture(texture),
            None if disk.texture.is_some() => Surface::Swirl(Swirl::new(&disk.gas, hole, edges)),
            None => Surface::Gas(GasShader::new(&disk.gas, disk.opacity, hole, edges)),
        };
        Self {
            surface,
            hole,
            isco: hole.isco() as f32,
            outer: edges.outer as f32,
            shifts: look.shifts,
            texel_shift: TexelShift::new(look.shifts),
            gain: (Linear::WHITE * disk.brightness as f32).with_alpha(1.0) * disk.opacity as f32,
            azimuth: (look.azimuth.0 % 360.0).to_radians() as f32,
            time: look.time,
        }
    }

    /// The light of one image of the disk in a beam, with how much it hides as alpha.
    #[inline]
    pub fn light(&self, patch: &DiskPatch, longest: f32) -> Linear {
        let DiskPatch { crossing, coverage, axes } = *patch;
        let time = self.time - f64::from(crossing.delay);
        let spot = Spot { r: crossing.r, phi: crossing.phi + self.azimuth, time, axes };
        let light = match &self.surface {
            Surface::Gas(gas) => gas.light(gas.parcel(&spot), self.shifts, crossing.shift),
            Surface::Swirl(swirl) => {
                swirl.texel(&Spot { time: self.time, ..spot })
                    * self.texel_shift.factor(crossing.shift)
            }
            Surface::Picture(texture) => {
                texture.sample(&self.footprint(&spot, longest))
                    * self.texel_shift.factor(crossing.shift)
            }
        };
        light * self.gain * coverage
    }

    /// Where a spot is on the picture. Each ring has turned at its own rate since time 0. The
    /// light's delay is left out, so that a still shows the picture as it was drawn.
    fn footprint(&self, spot: &Spot, longest: f32) -> Footprint {
        let carried = self.hole.angular_velocity(spot.r.max(self.isco).into()) * self.time;
        let (sin, cos) = ((f64::from(spot.phi) - carried) as f32).sin_cos();
        let (scale, shear) = (0.5 / self.outer, 1.5 * carried as f32);
        let on_picture = |outward: f32, along: f32| {
            [(outward * cos - along * sin) * scale, -(outward * sin + along * cos) * scale]
        };
        Footprint {
            center: on_picture(spot.r, 0.0).map(|at| at + 0.5),
            axes: spot.axes.map(|[dr, dphi]| on_picture(dr, spot.r * dphi + shear * dr)),
            longest,
        }
    }
}
