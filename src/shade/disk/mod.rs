//! The light of the disk: glowing gas, or a picture that the gas carries around.

mod gas;
mod noise;
mod swirl;
mod thick;
mod turbulence;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spectrum::{Shifts, TexelShift};
use super::texture::{Footprint, Texture, with_streak};
use crate::beams::DiskPatch;
use crate::color::Linear;
use crate::kerr::GasFlow;
use crate::trace::{Annulus, Optics};
use gas::GasShader;
pub use gas::{Gas, Profile};
use swirl::Swirl;
pub(super) use thick::ThickDisk;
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
    /// Its height over its radius, which is 0 for a thin disk.
    pub thickness: f64,
}

enum Surface<'a> {
    Gas(GasShader),
    Swirl(Swirl),
    Picture(&'a Texture),
}

pub(super) struct DiskShader<'a> {
    surface: Surface<'a>,
    flow: GasFlow,
    outer: f32,
    shifts: Shifts,
    texel_shift: TexelShift,
    gain: Linear,
    azimuth: f32,
    time: f64,
    period: Option<f64>,
    /// How often a wide footprint on turbulent gas is split in four.
    splits: u32,
    /// How far the azimuth and the time go on while the shutter is open.
    pub sweep: [f32; 2],
}

impl<'a> DiskShader<'a> {
    pub fn new(
        look: &super::Look,
        disk: &Disk,
        texture: Option<&'a Texture>,
        optics: &Optics,
        edges: Annulus,
    ) -> Self {
        let hole = optics.camera.hole();
        let surface = match texture {
            Some(texture) => Surface::Picture(texture),
            None if disk.texture.is_some() => Surface::Swirl(Swirl::new(&disk.gas, hole, edges)),
            None => Surface::Gas(GasShader::new(&disk.gas, disk.opacity, hole, edges)),
        };
        // In a small picture all of the disk has wide footprints, and there are few of them.
        let splits = match &surface {
            Surface::Gas(gas) if gas.is_turbulent() => 1 + u32::from(optics.pixel_length() > 0.2),
            _ => 0,
        };
        Self {
            surface,
            splits,
            flow: GasFlow::new(hole),
            outer: edges.outer as f32,
            shifts: look.shifts,
            texel_shift: TexelShift::new(look.shifts),
            gain: (Linear::WHITE * disk.brightness as f32).with_alpha(1.0) * disk.opacity as f32,
            azimuth: (look.azimuth.0 % 360.0).to_radians() as f32,
            time: look.time,
            period: disk.gas.period,
            sweep: [0.0; 2],
        }
    }

    /// The light of one image of the disk in a beam, with how much it hides as alpha.
    #[inline]
    pub fn light(&self, patch: &DiskPatch, longest: f32) -> Linear {
        let DiskPatch { crossing, coverage, axes, drift } = *patch;
        let spot = self.spot(crossing.r, crossing.phi, crossing.delay, axes, drift);
        self.mean_light(&spot, crossing.shift, longest, self.splits) * coverage
    }

    fn mean_light(&self, spot: &Spot, g: f32, longest: f32, splits: u32) -> Linear {
        match spot.quarters().filter(|_| splits > 0) {
            Some(quarters) => {
                quarters
                    .iter()
                    .map(|spot| self.mean_light(spot, g, longest, splits - 1))
                    .sum::<Linear>()
                    * 0.25
            }
            None => self.light_at(spot, g, longest),
        }
    }

    /// A place in the map's terms as a place in the gas, whose footprint covers its motion.
    #[inline]
    fn spot(&self, r: f32, phi: f32, delay: f32, mut axes: [[f32; 2]; 2], drift: [f32; 2]) -> Spot {
        if self.sweep != [0.0; 2] || drift != [0.0; 2] {
            let past_gas =
                drift[1] + self.sweep[0] - self.flow.rate(r.into()) as f32 * self.sweep[1];
            axes = with_streak(axes, [drift[0], past_gas]);
        }
        Spot { r, phi: phi + self.azimuth, time: self.time - f64::from(delay), height: 0.0, axes }
    }

    #[inline]
    fn light_at(&self, spot: &Spot, g: f32, longest: f32) -> Linear {
        // A texture leaves out the light's delay, so that a still shows it as it was drawn.
        let texel = match &self.surface {
            Surface::Gas(gas) => return gas.light(gas.parcel(spot), self.shifts, g) * self.gain,
            Surface::Swirl(swirl) => swirl.texel(&Spot { time: self.time, ..*spot }),
            Surface::Picture(texture) => {
                let after = |time: f64| texture.sample(&self.footprint(spot, time, longest));
                match self.period.map(|period| (self.time.rem_euclid(period), period)) {
                    // To repeat, the picture fades into a copy that is winding toward its start.
                    Some((time, period)) => {
                        after(time).mix(after(time - period), (time / period) as f32)
                    }
                    None => after(self.time),
                }
            }
        };
        texel * self.texel_shift.factor(g) * self.gain
    }

    /// Where a spot is on the picture, after each ring has turned at its own rate for some time.
    fn footprint(&self, spot: &Spot, time: f64, longest: f32) -> Footprint {
        let carried = self.flow.rate(spot.r.into()) * time;
        let (sin, cos) = ((f64::from(spot.phi) - carried) as f32).sin_cos();
        let scale = 0.5 / self.outer;
        let shear = 1.5 * carried as f32;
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
