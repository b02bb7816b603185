//! The disk as a surface: which part of its pattern a patch sees, and that part's light.

use super::flat::FlatGas;
use super::picture::Painting;
use super::spot::{PART, Spot, along};
use super::swirl::Swirl;
use super::{Disk, TEXTURE_KEY, octaves};
use crate::kerr::GasFlow;
use crate::lanes::{Bundle, Real, Vector, inlined};
use crate::matter::{Contact, Glow, Patch, Stage, Surface, Tap};
use crate::raster::PIXEL_SPREAD;
use crate::spectrum::TexelShift;
use crate::texture::with_streak;

/// The most taps along a beam's drift. If it needs more, each is blurred over its own part of it.
const MOST_TAPS: f64 = 32.0;
/// The most that taps are apart: in ln r, and in standard deviations of the footprint. The first few must be
/// closer than the rest, whose errors cancel.
const RADIAL_TAP: f64 = 0.03;
const FIRST_TAPS: f64 = 0.8;
const LATER_TAPS: f64 = 2.2;
/// What the first few add to the count of a long drift.
const EXTRA_TAPS: f64 = 1.5;

/// A disk whose width is under this part of its radius is taken at this many places from edge to edge.
const NARROW: f64 = 0.5;
const PLACES_ACROSS: f64 = 16.0;

/// From this standard deviation in ln r, a footprint fades strong octaves of the turbulence. Fading is right
/// only on average, so a true mean over parts of that width is then worth its cost, up to this many.
const WIDE: f64 = 0.003;
const PARTS: f64 = 4.0;
/// The outer parts of one that is wider than this would have no positive radius.
const WIDEST: f64 = 0.5;
/// All the taps of all of a pixel's beams together take no more than about this many spots. Fewer would show as grain.
const SPOTS: f64 = 24.0;
/// A picture whose pixels are this many M wide has few footprints, and can afford more and narrower ones.
const COARSE_PIXEL: f64 = 0.05;
const SMALL_WIDE: f64 = 0.0018;
const SMALL_PARTS: f64 = 24.0;
const SMALL_SPOTS: f64 = 72.0;
/// A beam takes at least this share of them, since one of the smallest may hold most of its pixel's light.
const LEAST_SHARE: f64 = 0.125;

enum Pattern {
    Gas(Box<FlatGas>),
    Swirl(Swirl),
    Painting(Painting),
}

pub struct ThinDisk {
    pattern: Pattern,
    flow: GasFlow,
    /// The disk's width, if one step between rays can take in much of it.
    narrow: Option<f64>,
    /// The width from which a footprint is taken in parts, and the most of those.
    wide: f64,
    most_parts: f64,
    /// The most spots for a pixel.
    spots: f64,
    /// The least share of those that a beam takes. Samples that were asked for by number are not skimped.
    least_share: f64,
    stretch: f64,
    texel_shift: TexelShift,
    /// On each channel, and on alpha.
    gain: [f64; 4],
    azimuth: f64,
    /// Whether its pattern goes around with the gas.
    turns: bool,
    sweep: Option<[f64; 2]>,
}

impl ThinDisk {
    pub fn new(disk: &Disk, stage: &Stage) -> Self {
        let turns = disk.turning || disk.texture.is_none();
        let time = if turns { stage.setting.time } else { 0.0 };
        let texture = stage.texture(TEXTURE_KEY);
        let pattern = match texture {
            Some(texture) => {
                Pattern::Painting(Painting::new(texture, disk, stage.setting.hole, time))
            }
            None if disk.texture.is_some() => {
                Pattern::Swirl(Swirl::new(disk, stage.setting.hole, time))
            }
            None => Pattern::Gas(FlatGas::new(disk, stage).into()),
        };
        let width = disk.edges.width();
        let brightness = disk.brightness * disk.opacity;
        let (wide, most_parts, spots) = match &pattern {
            Pattern::Gas(gas) if gas.is_turbulent() && stage.spread.pixel_length > COARSE_PIXEL => {
                (SMALL_WIDE, SMALL_PARTS, SMALL_SPOTS)
            }
            Pattern::Gas(gas) if gas.is_turbulent() => (WIDE, PARTS, SPOTS),
            _ => (WIDE, 1.0, 1.0),
        };
        Self {
            wide,
            most_parts,
            spots,
            pattern,
            least_share: if stage.spread.beam < 1.0 { 1.0 } else { LEAST_SHARE },
            flow: GasFlow::new(stage.setting.hole),
            narrow: (width < NARROW * disk.edges.inner && texture.is_none()).then_some(width),
            stretch: disk.gas.stretch,
            texel_shift: TexelShift::new(stage.shifter),
            gain: [brightness, brightness, brightness, disk.opacity],
            azimuth: (stage.setting.azimuth.0 % 360.0).to_radians(),
            turns,
            sweep: stage.sweep,
        }
    }

    /// A change of a contact, as one of (r, φ) in the pattern. Light that left sooner saw it less turned.
    #[inline(always)]
    fn past_gas<V: Real>(&self, r: V, change: Contact<V>) -> Vector<V, 2> {
        let turned = if self.turns { self.flow.rate(r) * change.delay } else { r.zero() };
        Vector([change.r, change.phi + turned])
    }

    /// How far a patch moves through the pattern while the shutter is open.
    #[inline(always)]
    fn streak<V: Real>(&self, r: V, drift: Contact<V>, [turn, time]: [f64; 2]) -> Vector<V, 2> {
        self.past_gas(r, Contact { phi: drift.phi + turn, delay: drift.delay - time, ..drift })
    }

    /// How many parts a footprint is taken in, if it has this standard deviation in ln r.
    #[inline(always)]
    fn parts<V: Real>(&self, radial: V) -> V {
        let parts = (radial * (PART / self.wide)).ceil().at_most(self.most_parts);
        V::select(radial.above(self.wide) & radial.below(WIDEST), parts, radial.one())
    }

    /// A patch at one tap, as a place in the gas.
    #[inline(always)]
    fn spot<V: Real>(&self, patch: &Patch<V>, drift: Contact<V>, tap: Tap<V>) -> Spot<V> {
        let Contact { r, mut phi, mut delay, .. } = patch.hit.at.plus(drift, tap.offset);
        let mut axes = [self.past_gas(r, patch.axes[0]), self.past_gas(r, patch.axes[1])];
        if let Some(sweep @ [turn, time]) = self.sweep {
            (phi, delay) = (phi + tap.offset * turn, delay - tap.offset * time);
            let blurred = with_streak(axes, self.streak(patch.hit.at.r, drift, sweep) * tap.length);
            axes = blurred.or_else(tap.length.below(1.0 / (MOST_TAPS - 0.5)), axes);
        }
        let time = if self.turns { -delay } else { r.zero() };
        Spot { r, phi: phi + self.azimuth, time, axes }
    }

    /// The light of a spot under the shift g, with how much it hides as alpha.
    #[inline(always)]
    fn light<V: Real>(&self, spot: &Spot<V>, g: V, longest: V, live: V::Mask) -> Vector<V, 4> {
        g.apart(inlined!(|| {
            let shifted = inlined!(|texel: Vector<V, 4>| {
                let [red, green, blue] = self.texel_shift.factor(g).0;
                texel * Vector([red, green, blue, g.one()])
            });
            let light = match &self.pattern {
                Pattern::Gas(gas) => gas.light(spot, g, live),
                Pattern::Swirl(swirl) => shifted(swirl.texel(spot, live)),
                Pattern::Painting(picture) => shifted(picture.texel(spot, longest, live)),
            };
            light * Vector::splat(g, self.gain)
        }))
    }
}

impl Surface for ThinDisk {
    /// One that has only a share of a pixel needs fewer, since its neighbors are taken at other times.
    #[inline(always)]
    fn taps<V: Real>(&self, patch: &Patch<V>, drift: Contact<V>) -> V {
        let r = patch.hit.at.r;
        let Some(sweep) = self.sweep else { return r.one() };
        let variance = (patch.axes[0].r.square() + patch.axes[1].r.square()) / r.square();
        // The square of a length, in a measure in which the pattern is alike in all directions.
        let squared = inlined!(|Vector([dr, dphi]): Vector<V, 2>| match &self.pattern {
            Pattern::Gas(gas) if !gas.is_turbulent() => r.zero(),
            Pattern::Gas(_) | Pattern::Swirl(_) =>
                octaves::squared_length(dr / r, dphi, variance, self.stretch),
            Pattern::Painting(_) => (dr / r).square() + dphi.square(),
        });
        let finest = match &self.pattern {
            Pattern::Painting(picture) => r.recip() * picture.finest(),
            _ => r.splat(octaves::FINEST),
        };
        // A footprint that is taken in parts shows finer detail than one that is faded as a whole.
        let [long, other] =
            along([self.past_gas(r, patch.axes[0]), self.past_gas(r, patch.axes[1])], 0);
        let footprint = squared(long) / self.parts(long[0] / r).square() + squared(other);
        let streak = self.streak(r, drift, sweep);
        let length = (patch.share * squared(streak) / (footprint + finest.square())).sqrt();
        let for_pattern =
            (length * (1.0 / FIRST_TAPS)).min(length * (1.0 / LATER_TAPS) + EXTRA_TAPS);
        for_pattern.max(streak[0].abs() / (r * RADIAL_TAP)).within(0.0, MOST_TAPS - 1.0).floor()
            + 1.0
    }

    #[inline(always)]
    fn glow<V: Real>(
        &self,
        patch: &Patch<V>,
        drift: Contact<V>,
        tap: Tap<V>,
        live: V::Mask,
    ) -> Glow<V> {
        let spot = self.spot(patch, drift, tap);
        let split = if let Some(width) = self.narrow {
            let step = (patch.axes[0].r.abs() * (1.0 / PIXEL_SPREAD)).at_most(width);
            // The step and the other axis together cannot be wider than the disk.
            let within = (-step + width) / (patch.axes[1].r.abs().at_least(1e-20) * 12f64.sqrt());
            let count = (step * (PLACES_ACROSS / width)).ceil().at_least(1.0);
            spot.across(step, count, patch.coverage.min(within))
        } else {
            let axes = along(spot.axes, 0);
            let spots = patch.share.at_least(self.least_share) * self.spots;
            spot.in_parts(axes, self.parts(axes[0][0] / spot.r)).at_tap(tap, spots, patch.stagger)
        };
        let g = drift.shift.mul_add(tap.offset, patch.hit.at.shift);
        Glow::of(
            split.mean(
                live,
                inlined!(|spot: &Spot<V>, live| self.light(spot, g, patch.longest, live)),
            ),
        )
    }
}
