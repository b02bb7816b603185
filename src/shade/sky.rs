//! The light of the panorama, and the frame that it shares with the stars.

use std::f32::consts::PI;

use nalgebra::Matrix3;

use super::Look;
use super::spectrum::TexelShift;
use super::tap::Tap;
use super::texture::{Footprint, Texture, place_on_lanes};
use crate::beams::{Beam, SkyPatch};
use crate::color::Linear;
use crate::lanes::{InstructionSet, Kernel, MAX_LANES, Real, math};

/// A streak is taken in parts of about this many standard deviations of the footprint or of a texel,
/// whichever is wider, and in at most this many parts. One Gaussian for all of it would have no ends.
const STREAK_PART: f32 = 8.0;
const MOST_PARTS: f32 = 16.0;

pub struct SkyShader<'a> {
    panorama: Option<&'a Texture>,
    panorama_from_map: Matrix3<f32>,
    /// The change of that while the shutter is open, if it is open for any time.
    turning: Option<Matrix3<f32>>,
    shift: TexelShift,
    brightness: f32,
}

impl<'a> SkyShader<'a> {
    pub fn new(look: &Look, panorama: Option<&'a Texture>) -> Self {
        Self {
            panorama: panorama.filter(|_| look.sky.brightness > 0.0),
            panorama_from_map: look.panorama_from_map().matrix().cast(),
            turning: None,
            shift: TexelShift::new(look.shifts),
            brightness: look.sky.brightness as f32,
        }
    }

    /// Blurs the sky's turn from one look to another.
    pub fn turn(&mut self, open: &Look, close: &Look) {
        let turning = close.panorama_from_map().matrix() - open.panorama_from_map().matrix();
        self.turning = Some(turning.cast());
    }

    /// A patch in the panorama's frame.
    #[inline]
    pub fn turned(&self, patch: &SkyPatch) -> SkyPatch {
        let turn = &self.panorama_from_map;
        SkyPatch {
            direction: turn * patch.direction,
            slopes: [turn * patch.slopes[0], turn * patch.slopes[1]],
            drift: self
                .turning
                .map_or(patch.drift, |turning| turning * patch.direction + turn * patch.drift),
            shift: patch.shift,
        }
    }

    /// Where on the panorama each beam is. This is the slow part of a lookup, so it is done on lanes.
    pub fn places(&self, beams: &[Beam]) -> Vec<[f32; 2]> {
        let turn = self.panorama_from_map.cast().transpose().into();
        let mut kernel = Places { beams, turn, places: vec![[0.0; 2]; beams.len()] };
        if self.panorama.is_some() {
            InstructionSet::best().run_single(&mut kernel);
        }
        kernel.places
    }

    /// The panorama's light in a beam, given its place and its [turned](Self::turned) patch.
    #[inline]
    pub fn light(&self, beam: &Beam, place: [f32; 2], patch: &SkyPatch, longest: f32) -> Linear {
        let Some(panorama) = self.panorama else { return Linear::NONE };
        let axes = [patch.slopes[0] * beam.spread[0], patch.slopes[1] * beam.spread[1]];
        let mut parts = 1;
        if self.turning.is_some() {
            let texel = PI / panorama.size().height as f32;
            let variance =
                axes[0].norm_squared().min(axes[1].norm_squared()) + (0.5 * texel).powi(2);
            parts += ((patch.drift.norm_squared() / variance).sqrt() / STREAK_PART)
                .min(MOST_PARTS - 1.0) as u32;
        }
        let drift = self.turning.map(|_| patch.drift / parts as f32);
        let light = if parts == 1 {
            panorama.sample(&Footprint::around(place, patch.direction, axes, drift, longest))
        } else {
            Tap::mean(parts, |tap| {
                let direction = (patch.direction + patch.drift * tap.offset).normalize();
                panorama.sample(&Footprint::on_sphere(direction, axes, drift, longest))
            })
        };
        light * self.shift.factor(patch.shift) * self.brightness
    }
}

struct Places<'a> {
    beams: &'a [Beam],
    turn: [[f64; 3]; 3],
    places: Vec<[f32; 2]>,
}

impl Kernel for Places<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        for (beams, places) in self.beams.chunks(V::LANES).zip(self.places.chunks_mut(V::LANES)) {
            let mut axes = [[0.0; MAX_LANES]; 3];
            for (lane, beam) in beams.iter().enumerate() {
                if let Some(SkyPatch { direction, .. }) = &beam.sky {
                    [axes[0][lane], axes[1][lane], axes[2][lane]] = (*direction).into();
                }
            }
            let mut direction = [zero; 3];
            for (values, axis) in direction.iter_mut().zip(&axes) {
                *values = zero.fill(|lane| axis[lane].into());
            }
            let [u, v] = place_on_lanes(math::transform(&self.turn, direction));
            for (lane, place) in places.iter_mut().enumerate() {
                *place = [u.lane(lane) as f32, v.lane(lane) as f32];
            }
        }
    }
}
