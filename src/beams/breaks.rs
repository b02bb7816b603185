//! Whether the map is smooth between two neighboring rays.

use std::f32::consts::{PI, TAU};

use crate::trace::{Annulus, Crossing, Optics, Ray, Volume};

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
    /// A volume or an edge-on disk may lie between them, and touch neither.
    Sliver,
}

/// The largest steps across which the map counts as linear: on the sky in radians, and in the plane
/// in ln r and in radians.
pub const SKY_STEP: f32 = 0.3;
const RADIAL_STEP: f32 = 0.15;
const AZIMUTH_STEP: f32 = 0.25;

/// A volume has no coverage to tell how much of a piece is on it, so at least this many pieces cross it.
const PIECES_ACROSS: f32 = 8.0;
/// How far from a thick ring such a ray may cross the plane, in its heights.
const HALO: f64 = 4.0;

/// What lies in the plane, and so can break the map.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub disk: Edges,
    /// That disk's thickness, if it is a volume.
    thickness: Option<f32>,
    /// A flat volume that fades out and has no edge.
    haze: Option<Edges>,
    /// For a thick ring that is narrow, the radii at which a slanting ray that meets it crosses the plane.
    halo: Option<Edges>,
}

impl Plane {
    pub fn new(optics: &Optics) -> Self {
        let thick = optics.volume.filter(|volume| Some(volume.extent) == optics.disk);
        let haze = optics.volume.filter(|volume| thick.is_none() && volume.is_flat());
        let halo = thick.and_then(|Volume { extent, thickness }| {
            let margin = HALO * thickness * extent.inner;
            let [inner, outer] = [extent.inner - margin, extent.outer + margin];
            (extent.outer - extent.inner < margin).then(|| Edges::new(Annulus { inner, outer }))
        });
        Self {
            halo,
            disk: Edges::new(optics.disk.unwrap_or(Annulus { inner: 0.0, outer: 0.0 })),
            thickness: thick.map(|volume| volume.thickness as f32),
            haze: haze.map(|volume| Edges::new(volume.extent)),
        }
    }

    #[inline(always)]
    pub fn between(&self, a: &Ray, b: &Ray) -> Break {
        if self.haze.is_some_and(|haze| haze.between(a, b) == Break::Disk) {
            return Break::Disk;
        }
        if self.halo.is_some_and(|halo| halo.is_crossed_coarsely(a, b)) {
            return Break::Sliver;
        }
        let on_disk = match (self.disk.between(a, b), self.thickness) {
            (Break::Edge, Some(thickness)) => self.disk.wall_between(a, b, thickness),
            (on_disk, _) => on_disk,
        };
        on_disk.max(on_sky(a, b))
    }
}

/// The radii of something flat, at the precision of the map.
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
    fn new(Annulus { inner, outer }: Annulus) -> Self {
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

    #[inline(always)]
    fn between(self, a: &Ray, b: &Ray) -> Break {
        let mut worst = Break::None;
        if self.outer == 0.0 {
            return worst;
        }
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

    /// The break between two rays that have an edge of a thick disk between them. Its walls are as soft as
    /// it is thick, but all of it may be narrow.
    fn wall_between(self, a: &Ray, b: &Ray, thickness: f32) -> Break {
        let crossings = a.crossings.iter().zip(b.crossings).enumerate();
        let walls = crossings.filter(|&(order, _)| self.zone(a, order) != self.zone(b, order));
        let breaks = walls.map(|(_, (from, to))| match (to.r - from.r).abs() {
            step if PIECES_ACROSS * step > self.outer - self.inner => Break::Sliver,
            step if 2.0 * step > thickness * from.r => Break::Edge,
            _ => Break::None,
        });
        breaks.max().unwrap_or(Break::None)
    }

    /// Whether some radii reach onto the ring, and are far apart for its width.
    fn is_coarse(self, radii: &[f32]) -> bool {
        let [low, high] =
            [f32::min, f32::max].map(|pick| radii.iter().copied().fold(radii[0], pick));
        low < self.outer
            && high > self.inner
            && PIECES_ACROSS * (high - low) > self.outer - self.inner
    }

    fn is_crossed_coarsely(self, a: &Ray, b: &Ray) -> bool {
        a.crossings
            .iter()
            .zip(b.crossings)
            .any(|(a, b)| are_close(a, b) && self.is_coarse(&[a.r, b.r]))
    }

    /// For each image that is little more than a line between a cell's corners, how r changes across and down.
    pub fn slopes_within<'a>(self, corners: &'a [Ray; 4]) -> impl Iterator<Item = [f32; 2]> + 'a {
        let orders = corners.iter().map(|ray| ray.crossings.len()).min().unwrap_or(0);
        (0..orders)
            .map(|order| corners.each_ref().map(|ray| ray.crossings[order].r))
            .filter(move |radii| self.is_coarse(radii))
            .map(|[a, b, c, d]| [(b - a + d - c).abs(), (c - a + d - b).abs()])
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
pub fn on_sky(a: &Ray, b: &Ray) -> Break {
    match (a.sky, b.sky) {
        (Some(a), Some(b)) if (a.direction - b.direction).norm_squared() > SKY_STEP.powi(2) => {
            Break::Sky
        }
        (Some(_), None) | (None, Some(_)) => Break::Shadow,
        _ => Break::None,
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

/// The change from one crossing to another.
#[inline]
pub fn step(from: &Crossing, to: &Crossing) -> Crossing {
    Crossing {
        r: to.r - from.r,
        phi: turn(from.phi, to.phi),
        shift: to.shift - from.shift,
        delay: to.delay - from.delay,
    }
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
