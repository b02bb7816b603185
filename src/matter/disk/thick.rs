//! `disk.thickness` for a picture, or gas that has no clouds: the thin disk, spread into a Gaussian layer of height h r.
//!
//! A vertical column glows and hides just as the thin disk does at that place.

use std::f64::consts::TAU;

use super::Disk;
use super::thin::ThinDisk;
use super::wedge::{TOP, Wedge};
use crate::geodesic::Piece;
use crate::lanes::{Bundle, Real, Vector, math, repeat, when};
use crate::matter::{Contact, Glow, Hit, Medium, Patch, Sample, Stage, Surface, Tap};
use crate::texture::{Axes, with_streak};

/// The part of the Gaussian's integral that is left, once it is lowered to reach 0 at the top.
const KEPT: f64 = 0.9953;
/// The length of the streak that hides the pieces, in their own.
const PIECE_BLUR: f64 = 2.0;
/// The thickness from which a slanting path counts in full. Below it the thin disk is the limit.
const SOLID_FROM: f64 = 0.1;
/// The most texels that one standard deviation of a piece's footprint may span.
const LONGEST: f64 = 4.0;
/// Even a smooth disk's walls are soft, or they would fall between the pieces: over two scale heights, and
/// at most this part of the radius.
const WIDEST_WALL: f64 = 0.12;

pub struct ThickDisk {
    wedge: Wedge,
    surface: ThinDisk,
}

impl ThickDisk {
    pub fn new(wedge: Wedge, disk: &Disk, stage: &Stage) -> Self {
        Self { wedge, surface: ThinDisk::new(disk, stage) }
    }

    /// The changes of (r, φ) over which the disk is filtered: for the beam, and for a piece that is `fine` long.
    #[inline(always)]
    fn footprint<V: Real>(&self, piece: &Piece<V>, r: V, fine: V) -> Axes<V> {
        let [first, second] = self.wedge.track(piece, r, r.splat(self.wedge.thickness)).shadow;
        let axes = [Vector([first[0], first[1] / r]), Vector([second[0], second[1] / r])];
        with_streak(axes, Vector([piece.du * r * r, piece.momentum]) * (fine * PIECE_BLUR))
    }

    /// The light and the opacity of the whole column through a piece.
    #[inline(always)]
    fn column<V: Real>(&self, piece: &Piece<V>, at: Contact<V>, fine: V, live: V::Mask) -> Glow<V> {
        let (zero, one) = (fine.zero(), fine.one());
        let still = Contact::filled(zero);
        let [along, across] = self.footprint(piece, at.r, fine);
        let patch = Patch {
            hit: Hit { surface: zero, at },
            coverage: one,
            axes: [
                Contact { r: along[0], phi: along[1], ..still },
                Contact { r: across[0], phi: across[1], ..still },
            ],
            share: one,
            longest: zero + LONGEST,
            stagger: zero,
        };
        let taps = self.surface.taps(&patch, still).only(live);
        let mut sum = Glow::filled(zero);
        repeat!(for index in taps => [sum] {
            let tap = Tap::new(index, taps);
            sum = sum.plus(self.surface.glow(&patch, still, tap, index.lt(taps)), tap.length);
        });
        sum
    }
}

impl Medium for ThickDisk {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        let Wedge { edges, thickness: h, .. } = self.wedge;
        let u = piece.u.at_least(1e-9);
        let r = u.recip();
        let height = piece.cos * (1.0 / h);
        let fine = self.wedge.pace(piece, r, r.splat(h));
        let mut sample = Sample::empty(fine, self.wedge.clearance(piece, u, r.splat(h), 0.0));
        let inside = live & sample.clearance.below(0.0) & height.abs().below(TOP);
        when!(inside => [sample] {
            let g = self.wedge.shift(piece, u);
            let path = Wedge::path_rate(piece, r, g, (h / SOLID_FROM).min(1.0).powi(2)) * piece.length;
            let density = math::exp(height * height * -0.5) - (-0.5 * TOP * TOP).exp();
            let inset = (r - edges.inner).min(-r + edges.outer);
            let wall = math::smoothstep(inset * u * (1.0 / (2.0 * h).min(WIDEST_WALL)));
            let part = density * path * wall * (1.0 / (KEPT * TAU.sqrt() * h));

            let at = Contact { r, phi: piece.azimuth(), shift: g, delay: piece.delay() };
            let column = self.column(piece, at, fine, inside);
            // The column's optical depth, over how much it hides.
            let cover = column.cover.within(0.0, 0.9995);
            let depth = V::select(cover.below(1e-3), cover * 0.5 + 1.0, -math::ln(-cover + 1.0) / cover);
            sample.source = Glow { cover, ..column }.times(depth * part);
        });
        sample
    }
}
