//! The light in each beam of a tile: the disk's images and any volume, over the sky and its stars.

use super::disk::{DiskShader, ThickDisk};
use super::plasma::PlasmaShader;
use super::sky::SkyShader;
use super::stars::{Gatherer, Sight};

use super::{Assets, Look, Tally};
use crate::beams::{Beam, PIXEL_SPREAD, SkyPatch, Tile};
use crate::color::Linear;
use crate::lanes::math::principal_angle;
use crate::trace::{Medium, Optics};

/// The standard deviation of a star's image, in pixels. Any narrower, and its flux would vary as
/// it moved across them.
const STAR_SPREAD: f32 = 0.6;

/// The most texels that one standard deviation of a whole pixel's footprint may span. A longer one is
/// read from a coarser level.
const LONGEST: f32 = 48.0;

pub(crate) struct Shader<'a> {
    thin: Option<DiskShader<'a>>,
    thick: Option<ThickDisk<'a>>,
    plasma: Option<PlasmaShader>,
    sky: SkyShader<'a>,
    stars: Option<Gatherer<'a>>,
    star_brightness: f32,
}

impl<'a> Shader<'a> {
    pub fn new(optics: &Optics, look: &Look, assets: &'a Assets) -> Self {
        let hole = optics.camera.hole();
        let mut thin = None;
        let mut thick = None;
        if let Some((disk, edges)) = look.disk.as_ref().zip(optics.disk) {
            let surface = DiskShader::new(look, disk, assets.disk(), optics, edges);
            if disk.thickness > 0.0 {
                thick = Some(ThickDisk::new(surface, disk.thickness, optics, edges));
            } else {
                thin = Some(surface);
            }
        }
        Self {
            thin,
            thick,
            plasma: look.plasma.map(|plasma| PlasmaShader::new(plasma, hole)),
            sky: SkyShader::new(look, assets.sky()),
            stars: assets
                .stars()
                .map(|field| Gatherer::new(field, look.shifts, star_radius(optics))),
            star_brightness: look.stars.brightness as f32,
        }
    }

    /// The same, for a shutter that is open from one look to another.
    pub fn during(mut self, open: &Look, close: &Look) -> Self {
        self.sky.turn(open, close);
        let turn = principal_angle(close.azimuth.radians() - open.azimuth.radians());
        for disk in self.thin.iter_mut().chain(self.thick.iter_mut().map(ThickDisk::surface_mut)) {
            disk.sweep = [turn as f32, (close.time - open.time) as f32];
        }
        self
    }

    /// What the tracer must gather light from, if anything.
    pub fn medium(&self) -> Option<&dyn Medium> {
        self.thick
            .as_ref()
            .map(|thick| thick as _)
            .or(self.plasma.as_ref().map(|plasma| plasma as _))
    }

    /// Adds the light of a tile's beams to its pixels, with a weight.
    pub fn shade(&self, tile: &Tile, weight: f32, tally: &mut Tally) {
        let room = if self.stars.is_some() { tile.beams.len() } else { 0 };
        let (mut sights, mut starlit) = (Vec::with_capacity(room), Vec::with_capacity(room));
        for (index, (beam, place)) in
            tile.beams.iter().zip(self.sky.places(&tile.beams)).enumerate()
        {
            // Many small beams average each other, so they can do with rounder footprints.
            let longest =
                (LONGEST * (beam.spread[0].min(beam.spread[1]) / PIXEL_SPREAD).powi(2)).max(4.0);
            let (disk, intensity) = self.foreground(tile, index, longest);
            let clear = 1.0 - disk.alpha();
            let mut sky = Linear::NONE;
            if let Some(patch) = beam.sky.as_ref().filter(|_| clear > 0.0) {
                let patch = self.sky.turned(patch);
                // So can a sky that is nearly hidden.
                let longest = (longest * (3.0 * clear).min(1.0)).max(3.0);
                sky = self.sky.light(beam, place, &patch, longest).with_alpha(1.0) * clear;
                if self.stars.is_some() {
                    sights.push(sight(&patch, beam));
                    starlit.push((beam, clear * self.star_brightness * weight));
                }
            }
            tile.spread(beam, |index, share| {
                let pixel = &mut tally.passes[index];
                pixel.disk += disk * (share * weight);
                pixel.sky += sky * (share * weight);
                if let Some(sum) = tally.intensity.get_mut(index) {
                    *sum += intensity * (share * weight);
                }
            });
        }
        let Some(stars) = &self.stars else { return };
        for ((beam, gain), light) in starlit.into_iter().zip(stars.gather(&sights)) {
            tile.spread(beam, |index, share| tally.passes[index].stars += light * (gain * share));
        }
    }

    /// All that is in front of the sky in a beam, nearest first, and a plasma's intensity.
    #[inline]
    fn foreground(&self, tile: &Tile, index: usize, longest: f32) -> (Linear, f32) {
        let patches = tile.patches(&tile.beams[index]);
        let veils = tile.veils(index);
        let mut light = Linear::NONE;
        let mut intensity = 0.0;
        for order in 0..patches.len().max(veils.len()) {
            match veils.get(order) {
                Some(veil) if self.plasma.is_some() => {
                    intensity += veil.0[0] * (1.0 - light.alpha());
                    light = light.over(Linear::NONE.with_alpha(veil.alpha()));
                }
                Some(&veil) => light = light.over(veil),
                None => {}
            }
            if let (Some(disk), Some(patch)) = (&self.thin, patches.get(order))
                && light.alpha() < 1.0
            {
                light = light.over(disk.light(patch, longest));
            }
        }
        (light, intensity)
    }
}

#[inline]
fn sight(patch: &SkyPatch, beam: &Beam) -> Sight {
    // The tent widens what it sums.
    let tent = if beam.share.is_some() { PIXEL_SPREAD } else { 0.0 };
    let spread = (STAR_SPREAD.powi(2) - tent.powi(2)).sqrt();
    let SkyPatch { direction, slopes: [right, down], drift, shift } = *patch;
    Sight { direction, axes: [right * spread, down * spread], drift, shift }
}

/// The angular size of a star. It is far under a pixel, and just enough to cover the curvature of
/// a footprint on the Einstein ring, which would otherwise break a star's ring into beads.
fn star_radius(optics: &Optics) -> f32 {
    let width = optics.camera.pixel_width(optics.size);
    let r = optics.camera.placement().r;
    // A distant camera's pixel spans the change of the deflection 4/b across it, here at b = 20.
    let (pixel, einstein) =
        if r.is_finite() { (width, 2.0 / r.sqrt()) } else { (width / 100.0, 1.0) };
    (pixel * (0.7 * pixel / einstein).clamp(0.004, 0.05)).max(1e-7) as f32
}
