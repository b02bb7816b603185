//! The light in each beam of a tile: the disk's images and any volume, over the sky and its stars.

use super::disk::{DiskShader, ThickDisk};
use super::plasma::PlasmaShader;
use super::sky::SkyShader;
use super::stars::{Gatherer, StarImage};
use super::tap::Tap;

use super::{Assets, Look, Tally};
use crate::beams::{PIXEL_SPREAD, Tile};
use crate::color::Linear;
use crate::lanes::math::principal_angle;
use crate::trace::{Medium, Optics};

/// The most texels that one standard deviation of a whole pixel's footprint may span. A longer one is
/// read from a coarser level.
const LONGEST: f32 = 48.0;

pub(crate) struct Shader<'a> {
    thin: Option<DiskShader<'a>>,
    thick: Option<ThickDisk<'a>>,
    plasma: Option<PlasmaShader>,
    sky: SkyShader<'a>,
    stars: Option<Gatherer<'a>>,
    star_image: StarImage,
    star_brightness: f32,
}

impl<'a> Shader<'a> {
    pub fn new(optics: &Optics, look: &Look, assets: &'a Assets) -> Self {
        let hole = optics.camera.hole();
        let mut thin = None;
        let mut thick = None;
        if let Some((disk, edges)) = look.disk.as_ref().zip(optics.disk) {
            let surface = DiskShader::new(look, disk, assets.disk(), optics, edges);
            match optics.volume.filter(|_| disk.thickness > 0.0) {
                Some(volume) => thick = Some(ThickDisk::new(surface, volume, optics)),
                None => thin = Some(surface),
            }
        }
        let star_image = StarImage::new(optics);
        Self {
            thin,
            thick,
            plasma: look.plasma.map(|plasma| PlasmaShader::new(plasma, hole)),
            sky: SkyShader::new(look, assets.sky()),
            stars: assets.stars().map(|field| Gatherer::new(field, look.shifts, star_image.radius)),
            star_image,
            star_brightness: look.stars.brightness as f32,
        }
    }

    /// The same, for a shutter that is open from one look to another.
    pub fn during(mut self, open: &Look, close: &Look) -> Self {
        self.sky.turn(open, close);
        let turn = principal_angle(close.azimuth.radians() - open.azimuth.radians());
        for disk in self.thin.iter_mut().chain(self.thick.iter_mut().map(ThickDisk::surface_mut)) {
            disk.sweep = Some([turn as f32, (close.time - open.time) as f32]);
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
                    sights.push(self.star_image.sight(&patch, beam, tile.pixel(beam)));
                    starlit.push((beam, clear * self.star_brightness * weight));
                }
            }
            tile.spread(beam, |index, share| {
                let pixel = &mut tally.passes[index];
                pixel.disk += disk * (share * weight);
                pixel.sky += sky * (share * weight);
            });
            if self.plasma.is_some() {
                tile.bin(beam, |index, share| tally.intensity[index] += intensity * share * weight);
            }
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
        let share = tile.beams[index].share.unwrap_or(1.0);
        let taps = self
            .thin
            .as_ref()
            .and_then(|disk| patches.iter().map(|patch| disk.taps(patch, share)).max());
        let Some(taps @ 2..) = taps else {
            return self.foreground_at(tile, index, Tap::WHOLE, longest);
        };
        // All images are taken at each tap, since what one hides of the next changes as they drift.
        let mut intensity = 0.0;
        let light = Tap::mean(taps, |tap| {
            let (light, more) = self.foreground_at(tile, index, tap, longest);
            intensity += more / taps as f32;
            light
        });
        (light, intensity)
    }

    #[inline]
    fn foreground_at(&self, tile: &Tile, index: usize, tap: Tap, longest: f32) -> (Linear, f32) {
        let patches = tile.patches(&tile.beams[index]);
        let tap = if tile.beams[index].share.is_some() { tap.staggered(index) } else { tap };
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
                light = light.over(disk.light(patch, tap, longest));
            }
        }
        (light, intensity)
    }
}
