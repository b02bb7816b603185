//! The film tile: sums the radiance of shaded beams into the pixels of one tile (a rectangle of the picture), for each
//! AOV.
//!
//! An AOV (arbitrary output variable) is one image of four channels, such as the total or the sky alone. A *beam* is a
//! narrow bundle of rays, whose `weight` is the fraction of a pixel that it stands for. A *pixel beam* already holds
//! all that is under its pixel's tent filter, and is added to that pixel. A *subpixel beam*, from supersampling, is
//! splatted onto the four pixels around it with the tent's weights. The tile's [`Lattice`] stores pixels in *blocks* of
//! 4 × 4, and a pixel's index in that order is its *slot*. *Objects* are planets and nearby stars, which are spheres.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. Buffers are
//! structures of arrays, and `Linear` is linear RGBA. `map_each` maps each component, and `inlined!` forces a closure
//! inline.

use super::foreground::Foreground;
use crate::beams::{BeamTile, Lattice};
use crate::color::Linear;
use crate::kernel::{
    Address, BLOCK_SIZE, Bundle as _, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined,
};
use crate::raster::{Region, Strip};

/// Exposed channels are clamped to ± this, which keeps the sums of the later glare filter finite.
const MAX_CHANNEL_VALUE: f64 = 1e30;

/// The light in one pixel, split by its source: the pixel's AOVs (arbitrary output variables).
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub struct Passes {
    /// From the disk and any other matter, such as jets. Alpha is its opacity.
    pub disk: Linear,
    /// From the panorama. Alpha is the transmittance to the sky.
    pub sky: Linear,
    /// From the stars of the sky.
    pub stars: Linear,
    /// From planets and the stars that are objects. Alpha is their visible coverage.
    pub objects: Linear,
}

impl Passes {
    /// The sum of all sources, with an alpha of 1.
    #[inline]
    pub fn total(&self) -> Linear {
        (self.disk + self.sky + self.stars + self.objects).with_alpha(1.0)
    }

    /// The fraction of the pixel in which the sky is visible, from 0 to 1.
    pub fn sky_matte(&self) -> f32 {
        self.sky.alpha().clamp(0.0, 1.0)
    }

    /// The fraction of the pixel in which objects are visible, from 0 to 1.
    pub fn object_matte(&self) -> f32 {
        self.objects.alpha().clamp(0.0, 1.0)
    }
}

/// One of the images that a [`FilmTile`] sums. Each has four channels.
#[derive(Clone, Copy, PartialEq)]
pub enum Aov {
    /// The color from all sources. The fourth channel is not alpha, but the specific intensity at the one observed
    /// frequency, for matter that emits in physical units.
    Total,
    /// [`Passes::disk`]. The variants after it are the other fields of [`Passes`].
    Matter,
    Sky,
    Stars,
    Objects,
}

/// The shaded radiance of each beam of a tile, by source. `sky` and `stars` are already attenuated by the foreground.
#[derive(Clone, Copy)]
pub(super) struct ShadedBeams<'a> {
    /// The surfaces, volumes and objects in front of the sky.
    pub foreground: &'a Foreground,
    /// The panorama's color, with the transmittance to the sky as alpha.
    pub sky: &'a SoaBuffer<Vector<f64, 4>>,
    pub stars: &'a SoaBuffer<Vector<f64>>,
}

/// The pixel sums of one tile, before exposure.
pub struct FilmTile {
    pub(super) lattice: Lattice,
    /// The sums of each AOV by slot, in the order of [`Aov`]'s variants.
    pub(super) aovs: Vec<(Aov, SoaBuffer<Vector<f64, 4>>)>,
    /// How many rays were traced for the tile.
    pub rays_traced: usize,
}

impl FilmTile {
    /// A black tile. It has every AOV if `has_aovs`, and otherwise only [`Aov::Total`].
    pub fn new(lattice: Lattice, has_aovs: bool) -> Self {
        let aovs = [Aov::Total, Aov::Matter, Aov::Sky, Aov::Stars, Aov::Objects];
        let aovs = aovs.into_iter().filter(|&aov| has_aovs || aov == Aov::Total);
        Self {
            lattice,
            aovs: aovs.map(|aov| (aov, SoaBuffer::new(lattice.slot_count()))).collect(),
            rays_traced: 0,
        }
    }

    /// Adds a tile's shaded beams to each AOV. `weight` is the fraction of the exposure time that they stand for: their
    /// *shutter interval*.
    pub(super) fn add(&mut self, tile: &BeamTile, weight: f64, shaded: ShadedBeams) {
        // The list of beams begins with the pixel beams, in whole blocks.
        let pixel_beam_count = BLOCK_SIZE * tile.pixel_blocks.len();
        for (aov, sums) in &mut self.aovs {
            if *aov == Aov::Objects && shaded.foreground.objects.is_empty() {
                continue;
            }
            let source = BeamContribution { aov: *aov, shaded, tile, weight };
            AddPixelBeams { source, sums }.launch(pixel_beam_count);
            SplatSubpixelBeams { source, first_beam: pixel_beam_count, sums }
                .launch(tile.beams.len() - pixel_beam_count);
        }
    }

    /// One AOV's pixels in row-major order, each as `sum * gain + offset`.
    pub fn read(&self, aov: Aov, gain: Linear, offset: Linear) -> Vec<Linear> {
        let mut slots = bytemuck::zeroed_vec(self.lattice.slot_count());
        ReadAov { exposed: self.exposed_aov(aov, gain, offset), pixels: &mut slots }
            .launch(self.lattice.slot_count());
        self.lattice.to_row_major(&slots)
    }

    /// On a GPU, writes the total's pixels as `sum * gain + offset` into `strip`, the rows of the image that cover
    /// `strip_region`, with no readback.
    pub fn paste(&self, gain: Linear, offset: Linear, strip: &mut Strip, strip_region: Region) {
        let (exposed, lattice) = (self.exposed_aov(Aov::Total, gain, offset), &self.lattice);
        PasteAov { exposed, lattice, strip, strip_region }
            .launch_on_gpu(lattice.region.size.area());
    }

    fn exposed_aov(&self, aov: Aov, gain: Linear, offset: Linear) -> ExposedAov<'_> {
        let [gain, offset] = [gain, offset].map(|value| value.0.map(f64::from));
        ExposedAov { sums: &self.aovs[aov as usize].1, gain, offset }
    }
}

/// What each beam of a tile adds to one AOV.
#[derive(Clone, Copy)]
struct BeamContribution<'a> {
    aov: Aov,
    shaded: ShadedBeams<'a>,
    tile: &'a BeamTile,
    /// The shutter interval's fraction of the exposure.
    weight: f64,
}

impl BeamContribution<'_> {
    /// The AOV's four channels for the beam with the index `item`, times the beam's and the interval's weights.
    #[inline(always)]
    fn weighted_value<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        let (foreground, sky, stars) = (
            self.shaded.foreground.total.get(item),
            self.shaded.sky.get(item),
            self.shaded.stars.get(item),
        );
        let (Vector([red, green, blue]), fourth) = match self.aov {
            Aov::Total => {
                (foreground.color + Vector([sky[0], sky[1], sky[2]]) + stars, foreground.intensity)
            }
            Aov::Matter => {
                // The whole foreground, minus its objects.
                let matter = foreground
                    .add_scaled(self.shaded.foreground.objects.get(item), item.zero - 1.0);
                (matter.color, matter.opacity)
            }
            Aov::Objects => {
                let objects = self.shaded.foreground.objects.get(item);
                (objects.color, objects.opacity)
            }
            Aov::Sky => (Vector([sky[0], sky[1], sky[2]]), sky[3]),
            Aov::Stars => (stars, item.zero),
        };
        Vector([red, green, blue, fourth]) * (self.tile.beams.get(item).weight * self.weight)
    }
}

/// Adds each pixel beam to its own pixel.
struct AddPixelBeams<'a> {
    source: BeamContribution<'a>,
    sums: &'a mut SoaBuffer<Vector<f64, 4>>,
}

impl Kernel for AddPixelBeams<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        // `pixel_blocks` names the block of pixels that each block of beams belongs to.
        let slot = item.in_listed_block(&self.source.tile.pixel_blocks);
        self.sums.set(slot, self.sums.get(slot) + self.source.weighted_value(item));
    }
}

/// Splats each subpixel beam, from the index `first_beam` on, onto the supersampled pixels among the four around it.
struct SplatSubpixelBeams<'a> {
    source: BeamContribution<'a>,
    first_beam: usize,
    sums: &'a mut SoaBuffer<Vector<f64, 4>>,
}

impl Kernel for SplatSubpixelBeams<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (beam_index, BeamTile { lattice, beams, supersampled, sphere_hits, .. }) =
            (item.offset(self.first_beam as isize), self.source.tile);
        let (beam, value) = (beams.get(beam_index), self.source.weighted_value(beam_index));
        let corner = beam.position.map_each(inlined!(|coordinate: V| coordinate.floor()));
        // Along each axis, the fraction that goes to the next pixel, under a tent filter and under a box filter. Color
        // takes the tent, and intensity the box, since a telescope's pixels are squares. The box is a very steep ramp,
        // so that a beam right on the border of two pixels gives half to each.
        let tent_fractions = beam.position - corner;
        let box_fractions = tent_fractions
            .map_each(inlined!(|fraction: V| ((fraction - 0.5) * 1e9 + 0.5).clamped(0.0, 1.0)));
        // Only a tile with `sphere_hits` has objects. Their light is splatted at their centroid within the beam, and
        // not at the beam's middle.
        let mut objects = None;
        if !sphere_hits.queue.is_empty() && matches!(self.source.aov, Aov::Total | Aov::Objects) {
            let Vector([red, green, blue]) =
                self.source.shaded.foreground.objects.get(beam_index).color
                    * (beam.weight * self.source.weight);
            let centroid = (tent_fractions + sphere_hits.centroid_offsets.get(beam_index))
                .map_each(inlined!(|fraction: V| fraction.clamped(0.0, 1.0)));
            objects = Some((Vector([red, green, blue, item.zero]), centroid));
        }
        for step in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let weight = inlined!(|fractions: Vector<V, 2>| {
                (fractions[0] + (step[0] - 1.0)).abs() * (fractions[1] + (step[1] - 1.0)).abs()
            });
            let mut weights = Vector::filled(weight(tent_fractions));
            if self.source.aov == Aov::Total {
                weights[3] = weight(box_fractions);
            }
            let mut contribution = value * weights;
            if let Some((objects, centroid)) = objects {
                contribution =
                    contribution.add_scaled(objects, weight(centroid) - weight(tent_fractions));
            }
            let slot = Index(lattice.slot(corner + Vector::splat(item.zero, step)));
            self.sums.scatter_add(
                slot,
                item.active & beam.weight.above(0.0) & supersampled.contains(slot),
                contribution,
            );
        }
    }
}

/// An AOV's sums with an exposure applied: `sum * gain + offset` in each channel.
struct ExposedAov<'a> {
    sums: &'a SoaBuffer<Vector<f64, 4>>,
    gain: [f64; 4],
    offset: [f64; 4],
}

impl ExposedAov<'_> {
    #[inline(always)]
    fn value<V: Real>(&self, slot: impl Address<V>) -> Vector<V, 4> {
        let value = self.sums.get(slot) * Vector::splat(slot.zero(), self.gain)
            + Vector::splat(slot.zero(), self.offset);
        value
            .map_each(inlined!(|channel: V| channel.clamped(-MAX_CHANNEL_VALUE, MAX_CHANNEL_VALUE)))
    }
}

/// Writes the exposed value of each slot into `pixels`, in the same order.
struct ReadAov<'a> {
    exposed: ExposedAov<'a>,
    pixels: &'a mut [Linear],
}

impl Kernel for ReadAov<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store_vec4(Linear::as_vec4s_mut(self.pixels), self.exposed.value(item));
    }
}

/// Writes the exposed value of each of a tile's pixels to its place in a strip of the GPU's image.
struct PasteAov<'a> {
    exposed: ExposedAov<'a>,
    lattice: &'a Lattice,
    strip: &'a mut Strip,
    strip_region: Region,
}

impl Kernel for PasteAov<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Region { left, top, size }, strip_region) = (self.lattice.region, self.strip_region);
        let point @ Vector([col, row]) = size.pixel_of(item);
        let index = (row + (top - strip_region.top) as f64) * strip_region.size.width as f64
            + col
            + (left - strip_region.left) as f64;
        self.strip.scatter(
            Index(index),
            item.active,
            self.exposed.value(Index(self.lattice.slot(point))),
        );
    }
}
