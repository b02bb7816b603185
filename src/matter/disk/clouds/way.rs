//! A beam's way through the clouds: what it can resolve, and how far it may go at a time.

use super::super::wedge::{TOP, Wedge};
use super::tops::{self, Cloud};
use crate::geodesic::Piece;
use crate::lanes::{Bundle, Real, Vector, inlined};

/// The weather is filtered over this many of a beam's standard deviations. At the camera none is under this part of the
/// clearing, or there would be no end of steps.
const FILTER: f64 = 1.15;
const NARROWEST: f64 = 0.012;
/// Gas at the plane lies in sheets of about this part of the thickness.
const SHEET: f64 = 0.7;

/// A beam's edge is this many standard deviations from its middle. It is followed at most this part of the way to
/// the wedge's top.
const BEAM_EDGE: f64 = 2.5;
const MOST_LIFT: f64 = 0.4;

/// A step in a cloud has at most: this many of a beam's standard deviations; this optical depth; and this part of the way
/// from the camera, however small the picture is.
const STEP: f64 = 3.6;
const DEEPEST_STEP: f64 = 0.25;
const LONGEST_STEP: f64 = 0.008;
/// At the camera it has this many of the narrowest beam's.
const NEAREST_STEP: f64 = 1.2;
/// Each of those grows as the beam is hidden, by up to this many times itself.
const HIDDEN_STEP: f64 = 2.0;
/// Nor does it cross much of the shore: it climbs at most this many thicknesses for each unit of the shore's reach, as if
/// the clouds' sides had this slope.
const SHORE_STEP: f64 = 0.48;
const SLOPES: f64 = 0.3;
/// Away from a cloud, a stride grows as the square of the gap, as the size of the eddies that could fill it does. It may
/// be this long in ln r, or in φ, and this many thicknesses high, for each unit of that. From this gap on it grows more
/// slowly. With longer ones, specks of what is behind a cloud show through it.
const STRIDE: f64 = 0.009;
const STRIDE_AROUND: f64 = 0.02;
const DIVE: f64 = 0.5;
const WIDE_GAP: f64 = 1.0;
/// A piece of this many steps that finds this optical depth in a thickness is tried again, at this part of its length.
const PLUNGE: f64 = 2.5;
const DENSE: f64 = 1.0;
const RETRY: f64 = 0.4;

/// Clouds thin out within this many thicknesses of the camera, and at most this part of r. In a dense one it would
/// otherwise see only the speck that it is in, which is another in each frame of a film.
const CLEARING: f64 = 1.5;
const WIDEST_CLEARING: f64 = 0.04;
/// At the clearing's edge their optical depth is at most this in one of its radii, and it grows as the sixth power.
const CLEARING_DEPTH: f64 = 8.0;

/// Lengths are in parts of r.
pub struct Way<V> {
    /// Its footprint, as a [parcel](super::super::turbulence::Parcel) has it.
    pub blur: Vector<V>,
    /// The cosθ of the part of it that is still clear, and the heights that it spans, in thicknesses.
    pub height: V,
    pub lowest: V,
    pub highest: V,
    /// The cosine of its angle to the center, and the sine of that to the plane.
    pub inward: V,
    steepness: V,
    /// The length that it goes in a unit of Mino time, and in one step.
    speed: V,
    step: V,
    /// The optical depth that a step may have.
    deepest: V,
    thickness: V,
    /// The greatest density that it can meet, so near the camera.
    densest: V,
    smooth_pace: V,
    solidity: f64,
    haste: f64,
}

impl<V: Real> Way<V> {
    /// `pace` is the one that smooth gas would allow.
    #[inline(always)]
    pub fn new(
        wedge: &Wedge,
        piece: &Piece<V>,
        [r, thickness]: [V; 2],
        pace: V,
        solidity: f64,
    ) -> Self {
        let (track, u) = (wedge.track(piece, r, thickness), r.recip());
        let clearing = (thickness * CLEARING).at_most(WIDEST_CLEARING);
        let away = (track.distance * u / clearing).at_most(30.0);
        let narrowest = clearing * NARROWEST / (away.square().square() + 1.0);
        let least = narrowest.square();
        let moments = inlined!(|[a, b]: [Vector<V>; 2]| {
            let moment =
                inlined!(|i: usize, j: usize| a[i].mul_add(a[j], b[i] * b[j]) * u.square());
            Vector([moment(0, 0) + moment(2, 2) + least, moment(0, 1), moment(1, 1) + least])
        });
        let speed = Vector([piece.du * r, piece.frequency]).length();
        let steepness = piece.d_cos.abs() / speed;
        // A sheet that is thinner than the beam, or that the beam meets steeply, is seen over its whole shadow.
        let upright =
            (track.section[0][2].square() + track.section[1][2].square()) * u.square() + least;
        let unresolved = upright / (upright + (thickness * SHEET + piece.cos.abs()).square());
        let section = moments(track.section);
        let blur = section.mix(
            moments(track.shadow),
            (steepness * 2.0).at_most(1.0).square().square().max(unresolved),
        );

        let beam = ((section[0] + section[2]) * 0.5).sqrt();
        let reach = (upright.sqrt() * BEAM_EDGE)
            .min((thickness * TOP - piece.cos.abs()) * (MOST_LIFT * solidity));
        let height = piece.cos + lift(piece.clear) * reach * tops::side(piece.cos / thickness);
        let hurry = (-piece.clear + 1.0).square() * HIDDEN_STEP + 1.0;
        let haste = wedge.haste();
        let step = (beam * STEP)
            .min(track.distance * u * (LONGEST_STEP * haste) + narrowest * NEAREST_STEP)
            * hurry;
        let (middle, rise) =
            (height.abs() / thickness, steepness * (piece.length * speed).min(step) / thickness);
        Self {
            blur: blur * u.splat((1.0 + (FILTER - 1.0) * solidity).powi(2)),
            height,
            lowest: (middle - rise.at_least(0.02) * 0.5).at_least(0.0),
            highest: middle + rise.at_least(0.02) * 0.5,
            inward: piece.du * r / speed,
            steepness,
            speed,
            step,
            deepest: hurry * (DEEPEST_STEP * haste),
            thickness,
            densest: (away.square() * away).square() * thickness / clearing * CLEARING_DEPTH
                + 1e-20,
            smooth_pace: pace,
            solidity,
            haste,
        }
    }

    /// What is left of a density, so near the camera.
    #[inline(always)]
    pub fn cleared(&self, density: V) -> V {
        density * self.densest / (density + self.densest)
    }

    /// Blurs it over an angle by which the gas passes it while the shutter is open.
    #[inline(always)]
    pub fn add_streak(&mut self, angle: V) {
        self.blur[2] = self.blur[2] + angle.square() * (1.0 / 12.0);
    }

    /// The Mino time that the next piece may take, and that which this one must give back. A stride vouches only for
    /// the way to its middle. If that is in a cloud it vouches for nothing, and a shorter one is tried.
    #[inline(always)]
    pub fn pace(&self, cloud: &Cloud<V>, length: V) -> [V; 2] {
        // Without solidity a level way counts for nothing, and needs no short steps.
        let slant = self.solidity.sqrt().max(1e-3);
        let step = (self.thickness * cloud.shore * (SHORE_STEP * self.haste)
            / (self.steepness + SLOPES * slant))
            .min(self.step * (1.0 / slant));
        let density = self.cleared(cloud.density) * self.solidity;
        let step = step.min(self.thickness * self.deepest / (density + 1e-9));
        let across = self.inward.abs() * (1.0 / STRIDE - 1.0 / STRIDE_AROUND) + 1.0 / STRIDE_AROUND;
        let rate = self.steepness / (self.thickness * DIVE) + across;
        let stride = cloud.gap.square() / (rate * (cloud.gap * (1.0 / WIDE_GAP) + 1.0));
        let [step, stride] = [step, stride.max(step)]
            .each(inlined!(|span: V| (span / self.speed).min(self.smooth_pace)));
        let onward = [
            stride + (stride - step) * self.solidity,
            (length - step).at_least(0.0) * (0.5 * self.solidity),
        ];
        if self.solidity < 1.0 {
            return onward;
        }
        let has_plunged = (step * PLUNGE).lt(length) & cloud.density.above(DENSE);
        [(length * RETRY).max(step), length].or_else(has_plunged, onward)
    }
}

/// A cloud hides the lower part of a beam first, so what is still `clear` passes ever higher, from −1 at its lower
/// edge to 1 at its upper. To follow that gives each crest the coverage that many rays would find. The curve is about
/// that of a pixel's tent.
#[inline(always)]
fn lift<V: Real>(clear: V) -> V {
    let hidden = clear * -2.0 + 1.0;
    hidden * (hidden.square().square() * 0.45 + 0.55)
}
