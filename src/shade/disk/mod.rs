//! The light of the disk: glowing gas, or a picture that the gas carries around.

mod gas;
mod noise;
mod picture;
mod swirl;
mod thick;
mod turbulence;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spectrum::{Shifts, TexelShift};
use super::tap::Tap;
use super::texture::{Texture, with_streak};
use crate::beams::{DiskPatch, PIXEL_SPREAD};
use crate::color::Linear;
use crate::kerr::GasFlow;
use crate::lanes::math::principal_angle;
use crate::trace::{Annulus, Crossing, Optics};
use gas::GasShader;
pub use gas::{Gas, Profile};
use picture::Picture;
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

/// The most taps along a beam's drift. If it needs more, each is blurred over its own part of it.
const MOST_TAPS: f32 = 32.0;
/// The most that taps are apart: in ln r, and in standard deviations of the footprint. The first few must be
/// closer than the rest, whose errors cancel.
const RADIAL_TAP: f32 = 0.03;
const FIRST_TAPS: f32 = 1.2;
const LATER_TAPS: f32 = 3.0;

/// A disk whose width is under this part of its radius is taken at this many places from edge to edge.
const NARROW: f64 = 0.5;
const PLACES_ACROSS: f32 = 16.0;

enum Surface<'a> {
    Gas(GasShader),
    Swirl(Swirl),
    Picture(Picture<'a>),
}

pub(super) struct DiskShader<'a> {
    surface: Surface<'a>,
    flow: GasFlow,
    /// The disk's width, if one step between rays can take in much of it.
    narrow: Option<f32>,
    shifts: Shifts,
    texel_shift: TexelShift,
    gain: Linear,
    azimuth: f32,
    time: f64,
    period: Option<f64>,
    /// Whether its pattern goes around with the gas.
    turns: bool,
    /// How often a wide footprint on turbulent gas is split in four.
    splits: u32,
    /// How far the azimuth and the time go on while the shutter is open, if it is open for any time.
    pub sweep: Option<[f32; 2]>,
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
            Some(texture) => Surface::Picture(Picture::new(texture, edges.outer as f32)),
            None if disk.texture.is_some() => Surface::Swirl(Swirl::new(&disk.gas, hole, edges)),
            None => Surface::Gas(GasShader::new(&disk.gas, disk.opacity, hole, edges)),
        };
        let width = edges.outer - edges.inner;
        let narrow = (width < NARROW * edges.inner && texture.is_none()).then_some(width as f32);
        // In a small picture all of the disk has wide footprints, and there are few of them.
        let splits = match &surface {
            Surface::Gas(gas) if gas.is_turbulent() && narrow.is_none() => {
                1 + u32::from(optics.pixel_length() > 0.2)
            }
            _ => 0,
        };
        Self {
            surface,
            splits,
            flow: GasFlow::new(hole),
            narrow,
            shifts: look.shifts,
            texel_shift: TexelShift::new(look.shifts),
            gain: (Linear::WHITE * disk.brightness as f32).with_alpha(1.0) * disk.opacity as f32,
            azimuth: (look.azimuth.0 % 360.0).to_radians() as f32,
            time: look.time,
            period: disk.gas.period,
            turns: disk.turning || disk.texture.is_none(),
            sweep: None,
        }
    }

    /// How many taps a patch needs, for their mean to be the mean over its drift. One that has only a
    /// `share` of a pixel needs fewer, since its neighbors are taken at other times.
    #[inline]
    pub fn taps(&self, patch: &DiskPatch, share: f32) -> u32 {
        let Some(streak) = self.streak(patch) else { return 1 };
        let r = patch.crossing.r;
        // The square of a length, in a measure in which the pattern is alike in all directions.
        let (squared, finest): (fn([f32; 2]) -> f32, f32) = match &self.surface {
            Surface::Gas(gas) if !gas.is_turbulent() => (|_| 0.0, 1.0),
            Surface::Gas(_) | Surface::Swirl(_) => (turbulence::squared_length, turbulence::FINEST),
            Surface::Picture(picture) => (|[x, y]| x * x + y * y, picture.finest() / r),
        };
        let of = |[dr, dphi]: [f32; 2]| squared([dr / r, dphi]);
        let [a, b] = patch.axes.map(|axis| of(self.past_gas(r, axis)));
        let length = (share * of(streak) / (a + b + finest * finest)).sqrt();
        let for_pattern = (length / FIRST_TAPS).min(1.5 + length / LATER_TAPS);
        for_pattern.max(streak[0].abs() / (RADIAL_TAP * r)).min(MOST_TAPS - 1.0) as u32 + 1
    }

    /// The light of one image of the disk in a beam, with how much it hides as alpha.
    #[inline]
    pub fn light(&self, patch: &DiskPatch, tap: Tap, longest: f32) -> Linear {
        let shift = patch.crossing.shift + patch.drift.shift * tap.offset;
        let spot = self.spot(patch, tap);
        let light = match self.narrow {
            None => self.mean_light(&spot, shift, longest, self.splits),
            Some(width) => self.light_across(&spot, patch.axes[0].r / PIXEL_SPREAD, width, shift),
        };
        light * patch.coverage
    }

    /// The mean light over a step in radius, on a disk of this width.
    fn light_across(&self, spot: &Spot, step: f32, width: f32, g: f32) -> Linear {
        let step = step.abs().min(width);
        let count = (PLACES_ACROSS * step / width).ceil().max(1.0) as u32;
        Tap::mean(count, |tap| {
            self.light_at(&Spot { r: spot.r + step * tap.offset, ..*spot }, g, 0.0)
        })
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

    /// The rate at which the pattern goes around at a radius.
    #[inline]
    fn rate(&self, r: f32) -> f64 {
        if self.turns { self.flow.rate(r.into()) } else { 0.0 }
    }

    /// A change of a crossing, as one of (r, φ) in the pattern. Light that left sooner saw it less turned.
    #[inline]
    fn past_gas(&self, r: f32, change: Crossing) -> [f32; 2] {
        [change.r, change.phi + self.rate(r) as f32 * change.delay]
    }

    /// How far a patch moves through the pattern while the shutter is open.
    #[inline]
    fn streak(&self, patch: &DiskPatch) -> Option<[f32; 2]> {
        let [turn, time] = self.sweep?;
        let own = Crossing { phi: turn, delay: -time, ..Crossing::default() };
        Some(self.past_gas(patch.crossing.r, patch.drift.plus(own, 1.0)))
    }

    /// A patch at one tap, as a place in the gas.
    #[inline]
    fn spot(&self, patch: &DiskPatch, tap: Tap) -> Spot {
        let Crossing { r, phi, delay, .. } = patch.crossing.plus(patch.drift, tap.offset);
        let [turn, later] = self.sweep.unwrap_or_default().map(|sweep| sweep * tap.offset);
        let mut axes = [self.past_gas(r, patch.axes[0]), self.past_gas(r, patch.axes[1])];
        if tap.length * MOST_TAPS <= 1.0
            && let Some(streak) = self.streak(patch)
        {
            axes = with_streak(axes, streak.map(|step| step * tap.length));
        }
        let time = if self.turns { self.time + f64::from(later - delay) } else { 0.0 };
        Spot { r, phi: phi + self.azimuth + turn, time, height: 0.0, axes }
    }

    #[inline]
    fn light_at(&self, spot: &Spot, g: f32, longest: f32) -> Linear {
        let texel = match &self.surface {
            Surface::Gas(gas) => return gas.light(gas.parcel(spot), self.shifts, g) * self.gain,
            Surface::Swirl(swirl) => swirl.texel(spot),
            Surface::Picture(picture) => {
                let after = |time: f64| self.texel(picture, spot, time, longest);
                match self.period.map(|period| (spot.time.rem_euclid(period), period)) {
                    // To repeat, the picture fades into a copy that is winding toward its start.
                    Some((time, period)) => {
                        after(time).mix(after(time - period), (time / period) as f32)
                    }
                    None => after(spot.time),
                }
            }
        };
        texel * self.texel_shift.factor(g) * self.gain
    }

    /// The picture at a spot, after each ring has turned at its own rate for some time.
    fn texel(&self, picture: &Picture, spot: &Spot, time: f64, longest: f32) -> Linear {
        let carried = self.rate(spot.r) * time;
        let phi = principal_angle(f64::from(spot.phi) - carried) as f32;
        let shear = (self.flow.shear(spot.r.into()) * carried) as f32 / spot.r;
        picture.mean(spot.r, phi, spot.axes.map(|[dr, dphi]| [dr, dphi + shear * dr]), longest)
    }
}
