//! Whether the map is smooth between two neighboring rays.

use std::f32::consts::{PI, TAU};

use crate::trace::{Annulus, Crossing, Ray};

/// How the map behaves between two rays, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// It is nearly linear.
    None,
    /// It is nearly linear, and an edge of the disk lies between them.
    Edge,
    /// They are too far apart on the sky to interpolate.
    Sky,
    /// One is from the sky and the other from the horizon.
    Shadow,
    /// An image of the disk may lie between them, where they are too far apart to interpolate.
    Disk,
}

/// The largest steps across which the map counts as linear: on the sky in radians, and in the plane
/// in ln r and in radians.
const SKY_STEP: f32 = 0.3;
const RADIAL_STEP: f32 = 0.15;
const AZIMUTH_STEP: f32 = 0.25;

/// The disk's edges at the precision of the map.
#[derive(Clone, Copy, Debug)]
pub struct Edges {
    pub inner: f32,
    pub outer: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Inside,
    On,
    Outside,
}

impl Edges {
    pub fn new(disk: Option<Annulus>) -> Self {
        let Annulus { inner, outer } = disk.unwrap_or(Annulus { inner: 0.0, outer: 0.0 });
        Self { inner: inner as f32, outer: outer as f32 }
    }

    #[inline]
    pub fn contains(self, r: f32) -> bool {
        self.inner <= r && r <= self.outer
    }

    /// A crossing that a ray never makes has gone to infinity if the ray has, and otherwise down
    /// the hole.
    #[inline]
    fn zone(self, ray: &Ray, order: usize) -> Zone {
        match ray.crossings.get(order) {
            Some(crossing) if crossing.r < self.inner => Zone::Inside,
            Some(crossing) if crossing.r <= self.outer => Zone::On,
            None if ray.sky.is_none() => Zone::Inside,
            _ => Zone::Outside,
        }
    }

    #[inline]
    pub fn between(self, a: &Ray, b: &Ray) -> Break {
        let mut worst = match (a.sky, b.sky) {
            (Some(a), Some(b)) if (a.direction - b.direction).norm_squared() > SKY_STEP.powi(2) => {
                Break::Sky
            }
            (Some(_), None) | (None, Some(_)) => Break::Shadow,
            _ => Break::None,
        };
        for order in 0..a.crossings.len().max(b.crossings.len()) {
            let close = match (a.crossings.get(order), b.crossings.get(order)) {
                (Some(a), Some(b)) => are_close(a, b),
                _ => false,
            };
            worst = worst.max(match (self.zone(a, order), self.zone(b, order)) {
                (from, to) if close && from == to => Break::None,
                _ if close => Break::Edge,
                (Zone::Inside, Zone::Inside) => Break::None,
                (Zone::Outside, Zone::Outside) if !self.may_pass_over(a, b, order) => Break::None,
                _ => Break::Disk,
            });
        }
        worst
    }

    /// Whether the line between two crossings outside the disk passes over it, as it does across
    /// the sliver of a disk that is seen edge-on.
    fn may_pass_over(self, a: &Ray, b: &Ray, order: usize) -> bool {
        // Each crossing's azimuth, and the angle from it to its tangents to the outer edge.
        let [a, b] = [a, b].map(|ray| match (ray.crossings.get(order), ray.sky) {
            (Some(crossing), _) => (crossing.phi, (self.outer / crossing.r).acos()),
            (None, sky) => {
                (sky.map_or(0.0, |sky| sky.direction.y.atan2(sky.direction.x)), PI / 2.0)
            }
        });
        // The margin allows for the bending of that line by the hole.
        turn(a.0, b.0).abs() > 0.7 * (a.1 + b.1)
    }
}

#[inline]
pub fn are_close(a: &Crossing, b: &Crossing) -> bool {
    (a.r - b.r).abs() < RADIAL_STEP * a.r.min(b.r) && turn(a.phi, b.phi).abs() < AZIMUTH_STEP
}

/// The shorter turn from one azimuth to another.
#[inline]
pub fn turn(from: f32, to: f32) -> f32 {
    match to - from {
        step if step > PI => step - TAU,
        step if step < -PI => step + TAU,
        step => step,
    }
}

/// The change of (r, φ) from one crossing to another.
#[inline]
pub fn step(from: &Crossing, to: &Crossing) -> [f32; 2] {
    [to.r - from.r, turn(from.phi, to.phi)]
}

/// A rough measure of how different two rays are, which grows across a break.
pub fn contrast(a: &Ray, b: &Ray) -> f32 {
    let sky = match (a.sky, b.sky) {
        (Some(a), Some(b)) => (a.direction - b.direction).norm(),
        (None, None) => 0.0,
        _ => 2.0,
    };
    let shared = a.crossings.iter().zip(b.crossings).map(|(a, b)| (a.r - b.r).abs() / a.r.max(b.r));
    sky + shared.sum::<f32>() + a.crossings.len().abs_diff(b.crossings.len()) as f32
}
