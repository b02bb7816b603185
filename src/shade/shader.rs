//! The light in each beam of a tile: the disk's images and any volume, over the sky and its stars.

use nalgebra::Matrix3;

use super::disk::{DiskShader, ThickDisk};
use super::plasma::PlasmaShader;
use super::spectrum::TexelShift;
use super::stars::{Gatherer, Sight};
use super::texture::{Footprint, Texture};
use super::{Assets, Look};
use crate::beams::{Beam, PIXEL_SPREAD, SkyPatch, Tile};
use crate::color::Linear;
use crate::trace::{Medium, Optics};

/// The standard deviation of a star's image, in pixels. Any narrower, and its flux would vary as
/// it moved across them.
const STAR_SPREAD: f32 = 0.6;

/// The light in one pixel, by where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Passes {
    /// From the disk.
    pub disk: Linear,
    /// From the panorama.
    pub sky: Linear,
    /// From stars.
    pub stars: Linear,
}

impl Passes {
    /// All of it.
    #[inline]
    pub fn total(&self) -> Linear {
        (self.disk + self.sky + self.stars).with_alpha(1.0)
    }

    /// How much of the sky is in sight, from 0 to 1.
    pub fn sky_matte(&self) -> f32 {
        self.sky.alpha().clamp(0.0, 1.0)
    }

    /// A plasma's intensity. It has no color, and travels in the alpha that stars have no use for.
    pub(crate) fn radio(&self) -> f32 {
        self.stars.alpha()
    }

    pub(crate) fn map(&self, change: impl Fn(Linear) -> Linear) -> Self {
        Self { disk: change(self.disk), sky: change(self.sky), stars: change(self.stars) }
    }
}

pub(crate) struct Shader<'a> {
    thin: Option<DiskShader<'a>>,
    thick: Option<ThickDisk<'a>>,
    plasma: Option<PlasmaShader>,
    panorama: Option<&'a Texture>,
    stars: Option<Gatherer<'a>>,
    panorama_from_map: Matrix3<f32>,
    /// The change of that while the shutter is open, if it is open for any time.
    turning: Option<Matrix3<f32>>,
    texel_shift: TexelShift,
    sky_brightness: f32,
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
            panorama: assets.sky().filter(|_| look.sky.brightness > 0.0),
            stars: assets
                .stars()
                .map(|field| Gatherer::new(field, look.shifts, star_radius(optics))),
            panorama_from_map: look.panorama_from_map().matrix().cast(),
            turning: None,
            texel_shift: TexelShift::new(look.shifts),
            sky_brightness: look.sky.brightness as f32,
            star_brightness: look.stars.brightness as f32,
        }
    }

    /// The same, for a shutter that is open from one look to another.
    pub fn during(mut self, open: &Look, close: &Look) -> Self {
        self.turning =
            Some((close.panorama_from_map().matrix() - open.panorama_from_map().matrix()).cast());
        let turn =
            crate::lanes::math::principal_angle(close.azimuth.radians() - open.azimuth.radians());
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
    pub fn shade(&self, tile: &Tile, weight: f32, pixels: &mut [Passes]) {
        let room = if self.stars.is_some() { tile.beams.len() } else { 0 };
        let (mut sights, mut seers) = (Vec::with_capacity(room), Vec::with_capacity(room));
        for (index, beam) in tile.beams.iter().enumerate() {
            // Many small beams average each other, so they can do with rounder footprints.
            let longest =
                (48.0 * (beam.spread[0].min(beam.spread[1]) / PIXEL_SPREAD).powi(2)).max(4.0);
            let (disk, radio) = self.foreground(tile, index, longest);
            let clear = 1.0 - disk.alpha();
            let mut sky = Linear::NONE;
            if let Some(patch) = beam.sky.as_ref().filter(|_| clear > 0.0) {
                let patch = self.on_panorama(patch);
                // So can a sky that is nearly hidden.
                let longest = (longest * (3.0 * clear).min(1.0)).max(3.0);
                sky = self.panorama_light(&patch, beam, longest).with_alpha(1.0) * clear;
                if self.stars.is_some() {
                    sights.push(sight(&patch, beam));
                    seers.push((beam, clear * self.star_brightness * weight));
                }
            }
            tile.spread(beam, |index, share| {
                let pixel = &mut pixels[index];
                let share = share * weight;
                pixel.disk += disk * share;
                pixel.sky += sky * share;
                pixel.stars.0[3] += radio * share;
            });
        }
        let starlight = self.stars.as_ref().map(|stars| stars.gather(&sights)).unwrap_or_default();
        for ((beam, gain), light) in seers.into_iter().zip(starlight) {
            tile.spread(beam, |index, share| {
                pixels[index].stars += light.with_alpha(0.0) * (gain * share)
            });
        }
    }

    /// All that is in front of the sky in a beam, nearest first, and a plasma's intensity.
    #[inline]
    fn foreground(&self, tile: &Tile, index: usize, longest: f32) -> (Linear, f32) {
        let patches = tile.patches(&tile.beams[index]);
        let veils = tile.veils(index);
        let mut light = Linear::NONE;
        let mut radio = 0.0;
        for order in 0..patches.len().max(veils.len()) {
            if let Some(&veil) = veils.get(order) {
                let is_radio = self.plasma.is_some();
                radio += if is_radio { veil.0[0] * (1.0 - light.alpha()) } else { 0.0 };
                light =
                    light.over(if is_radio { Linear::NONE.with_alpha(veil.alpha()) } else { veil });
            }
            if let Some((disk, patch)) =
                self.thin.as_ref().zip(patches.get(order)).filter(|_| light.alpha() < 1.0)
            {
                light = light.over(disk.light(patch, longest));
            }
        }
        (light, radio)
    }

    #[inline]
    fn on_panorama(&self, patch: &SkyPatch) -> SkyPatch {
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

    #[inline]
    fn panorama_light(&self, patch: &SkyPatch, beam: &Beam, longest: f32) -> Linear {
        let Some(panorama) = self.panorama else { return Linear::NONE };
        let axes = [patch.slopes[0] * beam.spread[0], patch.slopes[1] * beam.spread[1]];
        let footprint =
            Footprint::on_sphere(patch.direction, axes, self.turning.map(|_| patch.drift), longest);
        panorama.sample(&footprint) * self.texel_shift.factor(patch.shift) * self.sky_brightness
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
