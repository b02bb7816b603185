//! The disk as a surface: which part of its pattern a patch sees, and that part's light.

use super::footprint::{DiskFootprint, STRATUM_WIDTH, align_axes};
use super::gas::flat::FlatGas;
use super::gas::octaves;
use super::swirl::Swirl;
use super::texture::AdvectedTexture;
use super::{Disk, TEXTURE_KEY};
use crate::kernel::{Bundle, Real, Vector, inlined};
use crate::kerr::GasFlow;
use crate::matter::{BeamHit, Radiance, ShadingContext, Surface, SurfacePoint, TimeSample};
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::spectrum::RgbShift;
use crate::texture::with_motion_blur;

/// The most taps along a beam's drift. If it needs more, each is blurred over its own part of it.
const MAX_TIME_SAMPLES: f64 = 32.0;
/// The most that taps are apart: in ln r, and in standard deviations of the footprint. The first few must be
/// closer than the rest, whose errors cancel.
const MAX_RADIAL_SPACING: f64 = 0.03;
const SHORT_MOTION_SPACING: f64 = 0.8;
const LONG_MOTION_SPACING: f64 = 2.2;
/// What the first few add to the count of a long drift.
const EXTRA_TIME_SAMPLES: f64 = 1.5;

/// A disk whose width is under this part of its radius is taken at this many places from edge to edge.
const NARROW_WIDTH: f64 = 0.5;
const NARROW_STRATA: f64 = 16.0;

/// From this standard deviation in ln r, a footprint fades strong octaves of the turbulence. Fading is right
/// only on average, so a true mean over parts of that width is then worth its cost, up to this many.
const SPLIT_SIGMA: f64 = 0.003;
const MAX_STRATA: f64 = 4.0;
/// The outer parts of one that is wider than this would have no positive radius.
const MAX_SPLIT_SIGMA: f64 = 0.5;
/// All the taps of all of a pixel's beams together take no more than about this many spots. Fewer would show as grain.
const LOOKUP_BUDGET: f64 = 24.0;
/// A picture whose pixels are this many M wide has few footprints, and can afford more and narrower ones.
const COARSE_PIXEL: f64 = 0.05;
const COARSE_SPLIT_SIGMA: f64 = 0.0018;
const COARSE_MAX_STRATA: f64 = 24.0;
const COARSE_LOOKUP_BUDGET: f64 = 72.0;
/// A beam takes at least this share of them, since one of the smallest may hold most of its pixel's light.
const MIN_BUDGET_WEIGHT: f64 = 0.125;

enum DiskPattern {
    Gas(Box<FlatGas>),
    Swirl(Swirl),
    Texture(AdvectedTexture),
}

pub struct ThinDisk {
    pattern: DiskPattern,
    flow: GasFlow,
    /// The disk's width, if one step between rays can take in much of it.
    narrow_width: Option<f64>,
    /// The width from which a footprint is taken in parts, and the most of those.
    split_sigma: f64,
    max_strata: f64,
    /// The most spots for a pixel.
    lookup_budget: f64,
    /// The least share of those that a beam takes. Samples that were asked for by number are not skimped.
    min_budget_weight: f64,
    stretch: f64,
    rgb_shift: RgbShift,
    /// On each channel, and on alpha.
    gain: [f64; 4],
    azimuth: f64,
    /// Whether its pattern goes around with the gas.
    is_advected: bool,
    shutter_motion: Option<[f64; 2]>,
}

impl ThinDisk {
    pub fn new(disk: &Disk, stage: &ShadingContext) -> Self {
        let is_advected = disk.turning || disk.texture.is_none();
        let time = if is_advected { stage.view.time } else { 0.0 };
        let texture = stage.texture(TEXTURE_KEY);
        let pattern = match texture {
            Some(texture) => {
                DiskPattern::Texture(AdvectedTexture::new(texture, disk, stage.view.hole, time))
            }
            None if disk.texture.is_some() => {
                DiskPattern::Swirl(Swirl::new(disk, stage.view.hole, time))
            }
            None => DiskPattern::Gas(FlatGas::new(disk, stage).into()),
        };
        let width = disk.edges.width();
        let brightness = disk.brightness * disk.opacity;
        let (split_sigma, max_strata, lookup_budget) = match &pattern {
            DiskPattern::Gas(gas)
                if gas.is_turbulent() && stage.ray_cone.pixel_length > COARSE_PIXEL =>
            {
                (COARSE_SPLIT_SIGMA, COARSE_MAX_STRATA, COARSE_LOOKUP_BUDGET)
            }
            DiskPattern::Gas(gas) if gas.is_turbulent() => (SPLIT_SIGMA, MAX_STRATA, LOOKUP_BUDGET),
            _ => (SPLIT_SIGMA, 1.0, 1.0),
        };
        Self {
            split_sigma,
            max_strata,
            lookup_budget,
            pattern,
            min_budget_weight: if stage.ray_cone.width_in_pixels < 1.0 {
                1.0
            } else {
                MIN_BUDGET_WEIGHT
            },
            flow: GasFlow::new(stage.view.hole),
            narrow_width: (width < NARROW_WIDTH * disk.edges.inner && texture.is_none())
                .then_some(width),
            stretch: disk.gas.stretch,
            rgb_shift: RgbShift::new(stage.shift_model),
            gain: [brightness, brightness, brightness, disk.opacity],
            azimuth: (stage.view.azimuth.0 % 360.0).to_radians(),
            is_advected,
            shutter_motion: stage.shutter_motion,
        }
    }

    /// A change of a contact, as one of (r, φ) in the pattern. Light that left sooner saw it less turned.
    #[inline(always)]
    fn pattern_offset<V: Real>(&self, r: V, change: SurfacePoint<V>) -> Vector<V, 2> {
        let turned =
            if self.is_advected { self.flow.angular_velocity(r) * change.delay } else { r.zero() };
        Vector([change.r, change.phi + turned])
    }

    /// How far a patch moves through the pattern while the shutter is open.
    #[inline(always)]
    fn streak<V: Real>(
        &self,
        r: V,
        drift: SurfacePoint<V>,
        [turn, time]: [f64; 2],
    ) -> Vector<V, 2> {
        self.pattern_offset(
            r,
            SurfacePoint { phi: drift.phi + turn, delay: drift.delay - time, ..drift },
        )
    }

    /// How many parts a footprint is taken in, if it has this standard deviation in ln r.
    #[inline(always)]
    fn strata<V: Real>(&self, radial: V) -> V {
        let parts = (radial * (STRATUM_WIDTH / self.split_sigma)).ceil().at_most(self.max_strata);
        V::select(
            radial.above(self.split_sigma) & radial.below(MAX_SPLIT_SIGMA),
            parts,
            radial.one(),
        )
    }

    /// A patch at one tap, as a place in the gas.
    #[inline(always)]
    fn footprint<V: Real>(
        &self,
        patch: &BeamHit<V>,
        drift: SurfacePoint<V>,
        tap: TimeSample<V>,
    ) -> DiskFootprint<V> {
        let SurfacePoint { r, mut phi, mut delay, .. } =
            patch.hit.point.add_scaled(drift, tap.offset);
        let mut axes =
            [self.pattern_offset(r, patch.axes[0]), self.pattern_offset(r, patch.axes[1])];
        if let Some(sweep @ [turn, time]) = self.shutter_motion {
            (phi, delay) = (phi + tap.offset * turn, delay - tap.offset * time);
            let blurred =
                with_motion_blur(axes, self.streak(patch.hit.point.r, drift, sweep) * tap.length);
            axes = blurred.if_else(tap.length.below(1.0 / (MAX_TIME_SAMPLES - 0.5)), axes);
        }
        let time = if self.is_advected { -delay } else { r.zero() };
        DiskFootprint { r, phi: phi + self.azimuth, time, axes }
    }

    /// The light of a spot under the shift g, with how much it hides as alpha.
    #[inline(always)]
    fn rgba<V: Real>(
        &self,
        spot: &DiskFootprint<V>,
        g: V,
        longest: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        g.no_inline(inlined!(|| {
            let shifted = inlined!(|texel: Vector<V, 4>| {
                let [red, green, blue] = self.rgb_shift.factor(g).0;
                texel * Vector([red, green, blue, g.one()])
            });
            let light = match &self.pattern {
                DiskPattern::Gas(gas) => gas.rgba(spot, g, live),
                DiskPattern::Swirl(swirl) => shifted(swirl.texel(spot, live)),
                DiskPattern::Texture(picture) => shifted(picture.texel(spot, longest, live)),
            };
            light * Vector::splat(g, self.gain)
        }))
    }
}

impl Surface for ThinDisk {
    /// One that has only a share of a pixel needs fewer, since its neighbors are taken at other times.
    #[inline(always)]
    fn time_sample_count<V: Real>(&self, patch: &BeamHit<V>, drift: SurfacePoint<V>) -> V {
        let r = patch.hit.point.r;
        let Some(sweep) = self.shutter_motion else { return r.one() };
        let variance = (patch.axes[0].r.square() + patch.axes[1].r.square()) / r.square();
        // The square of a length, in a measure in which the pattern is alike in all directions.
        let squared = inlined!(|Vector([dr, dphi]): Vector<V, 2>| match &self.pattern {
            DiskPattern::Gas(gas) if !gas.is_turbulent() => r.zero(),
            DiskPattern::Gas(_) | DiskPattern::Swirl(_) =>
                octaves::noise_distance_squared(dr / r, dphi, variance, self.stretch),
            DiskPattern::Texture(_) => (dr / r).square() + dphi.square(),
        });
        let finest = match &self.pattern {
            DiskPattern::Texture(picture) => r.recip() * picture.half_texel(),
            _ => r.splat(octaves::MIN_FOOTPRINT),
        };
        // A footprint that is taken in parts shows finer detail than one that is faded as a whole.
        let [long, other] = align_axes(
            [self.pattern_offset(r, patch.axes[0]), self.pattern_offset(r, patch.axes[1])],
            0,
        );
        let footprint = squared(long) / self.strata(long[0] / r).square() + squared(other);
        let streak = self.streak(r, drift, sweep);
        let length = (patch.weight * squared(streak) / (footprint + finest.square())).sqrt();
        let for_pattern = (length * (1.0 / SHORT_MOTION_SPACING))
            .min(length * (1.0 / LONG_MOTION_SPACING) + EXTRA_TIME_SAMPLES);
        for_pattern
            .max(streak[0].abs() / (r * MAX_RADIAL_SPACING))
            .clamped(0.0, MAX_TIME_SAMPLES - 1.0)
            .floor()
            + 1.0
    }

    #[inline(always)]
    fn radiance<V: Real>(
        &self,
        patch: &BeamHit<V>,
        drift: SurfacePoint<V>,
        tap: TimeSample<V>,
        live: V::Mask,
    ) -> Radiance<V> {
        let spot = self.footprint(patch, drift, tap);
        let split = if let Some(width) = self.narrow_width {
            let step = (patch.axes[0].r.abs() * (1.0 / PIXEL_FILTER_SIGMA)).at_most(width);
            // The step and the other axis together cannot be wider than the disk.
            let within = (-step + width) / (patch.axes[1].r.abs().at_least(1e-20) * 12f64.sqrt());
            let count = (step * (NARROW_STRATA / width)).ceil().at_least(1.0);
            spot.split_radially(step, count, patch.coverage.min(within))
        } else {
            let axes = align_axes(spot.axes, 0);
            let spots = patch.weight.at_least(self.min_budget_weight) * self.lookup_budget;
            spot.split_gaussian(axes, self.strata(axes[0][0] / spot.r)).at_time_sample(
                tap,
                spots,
                patch.time_jitter,
            )
        };
        let g = drift.shift.mul_add(tap.offset, patch.hit.point.shift);
        Radiance::from_rgba(split.mean(
            live,
            inlined!(|spot: &DiskFootprint<V>, live| self.rgba(
                spot,
                g,
                patch.max_anisotropy,
                live
            )),
        ))
    }
}
