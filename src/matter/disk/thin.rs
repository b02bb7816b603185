//! The disk as a surface in the equatorial plane: shades the hits of beams on it.
//!
//! The disk's *pattern* is procedural gas, the swirl (a procedural color ramp) or an image. This module turns a beam
//! hit into a *footprint* (a Gaussian filter) in that pattern, chooses how many time samples its motion blur needs, and
//! splits a wide footprint into a row of narrower *strata* (see [`super::footprint`]). A *lookup* is one evaluation of
//! the pattern, for one stratum at one time sample.
//!
//! A *beam* is the cone of rays that one traced ray stands for. Its hit has footprint `axes` of one standard deviation,
//! a `weight` (its fraction of a pixel) and a `coverage` (its fraction that is on the disk). A point's `shift` is g,
//! the frequency observed over emitted, and its `delay` is how long before the frame's time the light left. A time
//! sample's `offset` and `length` are fractions of the shutter interval. This runs in a [compute
//! kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks the lanes in use. `inlined!` inlines a
//! closure.

use super::footprint::{DiskFootprint, STRATUM_WIDTH, align_axes};
use super::gas::flat::FlatGas;
use super::gas::octaves;
use super::swirl::Swirl;
use super::texture::AdvectedTexture;
use super::{Disk, TEXTURE_KEY};
use crate::kernel::{Bundle as _, Real, Vector, inlined};
use crate::kerr::GasFlow;
use crate::matter::{BeamHit, Radiance, ShadingContext, Surface, SurfacePoint, TimeSample};
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::spectrum::RgbShift;
use crate::texture::with_motion_blur;

/// The most time samples for one beam hit. A hit that reaches this count has each sample blurred over its own part of
/// the motion.
const MAX_TIME_SAMPLES: f64 = 32.0;
/// The greatest distance between time samples, in ln r.
const MAX_RADIAL_SPACING: f64 = 0.03;
/// The distance between time samples along a short motion, in standard deviations of the footprint.
const SHORT_MOTION_SPACING: f64 = 0.8;
/// The distance between time samples along a long motion, where it can be greater because the samples' errors cancel.
const LONG_MOTION_SPACING: f64 = 2.2;
/// What the closer spacing of the first few samples adds to the count for a long motion.
const EXTRA_TIME_SAMPLES: f64 = 1.5;

/// A disk is narrow if its width is under this fraction of its inner radius. One beam can then span much of it.
const NARROW_WIDTH: f64 = 0.5;
/// The number of strata from edge to edge of a narrow disk.
const NARROW_STRATA: f64 = 16.0;

/// When a footprint is split into strata, and into how many.
///
/// A wide footprint filters out strong octaves of the turbulence. The shading corrects for that only on average, so the
/// true mean over narrower footprints is worth its cost.
#[derive(Clone, Copy)]
struct Stratification {
    /// The standard deviation in ln r from which a footprint is split, and which its strata aim for.
    split_sigma: f64,
    max_strata: f64,
    /// About the most lookups for all the time samples of all of a pixel's beams. Fewer would show as noise.
    lookup_budget: f64,
}

impl Stratification {
    /// For turbulent gas.
    const TURBULENT: Self = Self { split_sigma: 0.003, max_strata: 4.0, lookup_budget: 24.0 };
    /// For turbulent gas under [coarse pixels](COARSE_PIXEL): few cover the disk, so each can afford more lookups.
    const COARSE: Self = Self { split_sigma: 0.0018, max_strata: 24.0, lookup_budget: 72.0 };
    /// For a pattern that one lookup filters well.
    const NONE: Self = Self { max_strata: 1.0, lookup_budget: 1.0, ..Self::TURBULENT };
}

/// A footprint whose standard deviation in ln r is over this is not split: its outer strata would have r ≤ 0.
const MAX_SPLIT_SIGMA: f64 = 0.5;
/// Pixels are coarse if they are wider than this at the hole's distance, in units of its mass M.
const COARSE_PIXEL: f64 = 0.05;
/// A beam gets at least this fraction of the lookup budget, since even the smallest may carry most of its pixel's
/// light.
const MIN_BUDGET_WEIGHT: f64 = 0.125;

/// The coordinate of (r, φ) that only the first axis changes, after [`align_axes`].
const RADIAL: usize = 0;

/// What is drawn on the disk.
enum DiskPattern {
    Gas(Box<FlatGas>),
    Swirl(Swirl),
    Texture(AdvectedTexture),
}

/// The thin disk's shader, for one frame.
pub struct ThinDisk {
    pattern: DiskPattern,
    /// The gas's orbital motion.
    flow: GasFlow,
    /// The disk's width in M, if it is [narrow](NARROW_WIDTH) and has no image.
    narrow_width: Option<f64>,
    stratification: Stratification,
    /// The least fraction of the lookup budget that a beam gets. It is 1 where the user asked for several samples per
    /// pixel, which must not be thinned out.
    min_budget_weight: f64,
    /// The gas's [stretch](super::Gas::stretch) along the orbit.
    stretch: f64,
    /// Turns g into an RGB factor on a texture's colors.
    rgb_shift: RgbShift,
    /// The factors on red, green, blue and alpha.
    gain: [f64; 4],
    /// The camera's azimuth, in radians.
    azimuth: f64,
    /// Whether the pattern moves with the gas.
    is_advected: bool,
    /// The changes of the camera's azimuth and of the time over the shutter interval, or `None` without motion blur.
    shutter_motion: Option<[f64; 2]>,
}

impl ThinDisk {
    pub fn new(disk: &Disk, context: &ShadingContext) -> Self {
        let is_advected = disk.turning || disk.texture.is_none();
        let time = if is_advected { context.view.time } else { 0.0 };
        let texture = context.texture(TEXTURE_KEY);
        let pattern = match texture {
            Some(texture) => {
                DiskPattern::Texture(AdvectedTexture::new(texture, disk, context.view.hole, time))
            }
            None if disk.texture.is_some() => {
                DiskPattern::Swirl(Swirl::new(disk, context.view.hole, time))
            }
            None => DiskPattern::Gas(FlatGas::new(disk, context).into()),
        };
        let width = disk.edges.width();
        let brightness = disk.brightness * disk.opacity;
        let stratification = match &pattern {
            DiskPattern::Gas(gas)
                if gas.is_turbulent() && context.ray_cone.pixel_length > COARSE_PIXEL =>
            {
                Stratification::COARSE
            }
            DiskPattern::Gas(gas) if gas.is_turbulent() => Stratification::TURBULENT,
            _ => Stratification::NONE,
        };
        Self {
            stratification,
            pattern,
            min_budget_weight: if context.ray_cone.width_in_pixels < 1.0 {
                1.0
            } else {
                MIN_BUDGET_WEIGHT
            },
            flow: GasFlow::new(context.view.hole),
            narrow_width: (width < NARROW_WIDTH * disk.edges.inner && texture.is_none())
                .then_some(width),
            stretch: disk.gas.stretch,
            rgb_shift: RgbShift::new(context.shift_model),
            gain: [brightness, brightness, brightness, disk.opacity],
            azimuth: (context.view.azimuth.0 % 360.0).to_radians(),
            is_advected,
            shutter_motion: context.shutter_motion,
        }
    }

    /// Converts a small `change` of a surface point to a change of (r, φ) in the rotating pattern. Light with a longer
    /// delay left when the pattern had turned less.
    #[inline(always)]
    fn pattern_offset<V: Real>(&self, r: V, change: SurfacePoint<V>) -> Vector<V, 2> {
        let turned =
            if self.is_advected { self.flow.angular_velocity(r) * change.delay } else { r.zero() };
        Vector([change.r, change.phi + turned])
    }

    /// How far a hit moves through the pattern over the shutter interval, in (r, φ): by the ray's own `motion`, by the
    /// camera's turn about the axis, and by the gas's rotation.
    #[inline(always)]
    fn streak<V: Real>(
        &self,
        r: V,
        motion: SurfacePoint<V>,
        [camera_turn, duration]: [f64; 2],
    ) -> Vector<V, 2> {
        self.pattern_offset(
            r,
            SurfacePoint {
                phi: motion.phi + camera_turn,
                delay: motion.delay - duration,
                ..motion
            },
        )
    }

    /// The number of strata for a footprint whose standard deviation in ln r is `sigma`.
    #[inline(always)]
    fn strata<V: Real>(&self, sigma: V) -> V {
        let Stratification { split_sigma, max_strata, .. } = self.stratification;
        let count = (sigma * (STRATUM_WIDTH / split_sigma)).ceil().at_most(max_strata);
        V::select(sigma.above(split_sigma) & sigma.below(MAX_SPLIT_SIGMA), count, sigma.one())
    }

    /// The footprint of a beam hit in the pattern, at one time sample.
    #[inline(always)]
    fn footprint<V: Real>(
        &self,
        beam_hit: &BeamHit<V>,
        motion: SurfacePoint<V>,
        time_sample: TimeSample<V>,
    ) -> DiskFootprint<V> {
        let SurfacePoint { r, mut phi, mut delay, .. } =
            beam_hit.hit.point.add_scaled(motion, time_sample.offset);
        let mut axes =
            [self.pattern_offset(r, beam_hit.axes[0]), self.pattern_offset(r, beam_hit.axes[1])];
        if let Some(shutter_motion @ [camera_turn, duration]) = self.shutter_motion {
            (phi, delay) =
                (phi + time_sample.offset * camera_turn, delay - time_sample.offset * duration);
            // Only a hit with the greatest count of time samples has too few, and needs each one blurred.
            let blurred = with_motion_blur(
                axes,
                self.streak(beam_hit.hit.point.r, motion, shutter_motion) * time_sample.length,
            );
            axes = blurred.if_else(time_sample.length.below(1.0 / (MAX_TIME_SAMPLES - 0.5)), axes);
        }
        let time = if self.is_advected { -delay } else { r.zero() };
        DiskFootprint { r, phi: phi + self.azimuth, time, axes }
    }

    /// One lookup: the premultiplied RGBA of the pattern over a footprint, under the frequency shift g.
    #[inline(always)]
    fn rgba<V: Real>(
        &self,
        footprint: &DiskFootprint<V>,
        g: V,
        max_anisotropy: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        g.no_inline(inlined!(|| {
            let shifted = inlined!(|texel: Vector<V, 4>| {
                let [red, green, blue] = self.rgb_shift.factor(g).0;
                texel * Vector([red, green, blue, g.one()])
            });
            let rgba = match &self.pattern {
                DiskPattern::Gas(gas) => gas.rgba(footprint, g, live),
                DiskPattern::Swirl(swirl) => shifted(swirl.texel(footprint, live)),
                DiskPattern::Texture(texture) => {
                    shifted(texture.texel(footprint, max_anisotropy, live))
                }
            };
            rgba * Vector::splat(g, self.gain)
        }))
    }
}

impl Surface for ThinDisk {
    /// How many time samples a hit needs, whose point moves by `motion` over the shutter interval. A beam that is only
    /// a fraction of a pixel needs fewer time samples, since its neighbors are jittered to other times.
    #[inline(always)]
    fn time_sample_count<V: Real>(&self, beam_hit: &BeamHit<V>, motion: SurfacePoint<V>) -> V {
        let r = beam_hit.hit.point.r;
        let Some(shutter_motion) = self.shutter_motion else { return r.one() };
        let variance = (beam_hit.axes[0].r.square() + beam_hit.axes[1].r.square()) / r.square();
        // The squared length of a step, in a metric in which the pattern is isotropic.
        let distance_squared = inlined!(|Vector([dr, dphi]): Vector<V, 2>| match &self.pattern {
            DiskPattern::Gas(gas) if !gas.is_turbulent() => r.zero(),
            DiskPattern::Gas(_) | DiskPattern::Swirl(_) =>
                octaves::noise_distance_squared(dr / r, dphi, variance, self.stretch),
            DiskPattern::Texture(_) => (dr / r).square() + dphi.square(),
        });
        let finest_detail = match &self.pattern {
            DiskPattern::Texture(texture) => r.recip() * texture.half_texel(),
            _ => r.splat(octaves::MIN_FOOTPRINT),
        };
        // A footprint that is split into strata resolves finer detail than one that is filtered as a whole.
        let [radial_axis, other_axis] = align_axes(
            [self.pattern_offset(r, beam_hit.axes[0]), self.pattern_offset(r, beam_hit.axes[1])],
            RADIAL,
        );
        let footprint_squared = distance_squared(radial_axis)
            / self.strata(radial_axis[0] / r).square()
            + distance_squared(other_axis);
        let streak = self.streak(r, motion, shutter_motion);
        let streak_in_sigmas = (beam_hit.weight * distance_squared(streak)
            / (footprint_squared + finest_detail.square()))
        .sqrt();
        let for_pattern = (streak_in_sigmas * (1.0 / SHORT_MOTION_SPACING))
            .min(streak_in_sigmas * (1.0 / LONG_MOTION_SPACING) + EXTRA_TIME_SAMPLES);
        for_pattern
            .max(streak[0].abs() / (r * MAX_RADIAL_SPACING))
            .clamped(0.0, MAX_TIME_SAMPLES - 1.0)
            .floor()
            + 1.0
    }

    #[inline(always)]
    fn radiance<V: Real>(
        &self,
        beam_hit: &BeamHit<V>,
        motion: SurfacePoint<V>,
        time_sample: TimeSample<V>,
        live: V::Mask,
    ) -> Radiance<V> {
        let footprint = self.footprint(beam_hit, motion, time_sample);
        let split = if let Some(width) = self.narrow_width {
            let step = (beam_hit.axes[0].r.abs() * (1.0 / PIXEL_FILTER_SIGMA)).at_most(width);
            // Together, the step and the other axis must fit within the disk. A box is √12 standard deviations wide.
            let fit = (-step + width) / (beam_hit.axes[1].r.abs().at_least(1e-20) * 12f64.sqrt());
            let count = (step * (NARROW_STRATA / width)).ceil().at_least(1.0);
            footprint.split_radially(step, count, beam_hit.coverage.min(fit))
        } else {
            let axes = align_axes(footprint.axes, RADIAL);
            let budget = beam_hit.weight.at_least(self.min_budget_weight)
                * self.stratification.lookup_budget;
            footprint.split_gaussian(axes, self.strata(axes[0][0] / footprint.r)).at_time_sample(
                time_sample,
                budget,
                beam_hit.time_jitter,
            )
        };
        let g = motion.shift.mul_add(time_sample.offset, beam_hit.hit.point.shift);
        Radiance::from_rgba(split.mean(
            live,
            inlined!(|footprint: &DiskFootprint<V>, live| self.rgba(
                footprint,
                g,
                beam_hit.max_anisotropy,
                live
            )),
        ))
    }
}
