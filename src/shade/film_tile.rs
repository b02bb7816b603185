//! The light that shading adds up.

use super::foreground::Foreground;
use crate::beams::{BeamTile, Lattice};
use crate::color::Linear;
use crate::kernel::{
    Address, BLOCK_SIZE, Bundle, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined,
};
use crate::raster::{Region, Strip};

/// The most light that a channel holds, which keeps the glare's sums finite.
const MAX_CHANNEL_VALUE: f64 = 1e30;

/// The light in one pixel, by where it came from.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub struct Passes {
    /// From the disk.
    pub disk: Linear,
    /// From the panorama.
    pub sky: Linear,
    /// From stars.
    pub stars: Linear,
    /// From planets and the stars that are objects.
    pub objects: Linear,
}

impl Passes {
    /// All of it.
    #[inline]
    pub fn total(&self) -> Linear {
        (self.disk + self.sky + self.stars + self.objects).with_alpha(1.0)
    }

    /// How much of the sky is in sight, from 0 to 1.
    pub fn sky_matte(&self) -> f32 {
        self.sky.alpha().clamp(0.0, 1.0)
    }

    /// How much of any objects is in sight, from 0 to 1.
    pub fn object_matte(&self) -> f32 {
        self.objects.alpha().clamp(0.0, 1.0)
    }
}

/// Four channels that are added up for each pixel.
#[derive(Clone, Copy, PartialEq)]
pub enum Aov {
    /// The color of all, and in place of alpha any intensity.
    Total,
    /// Those of the [`Passes`].
    Matter,
    Sky,
    Stars,
    Objects,
}

/// The light in each beam of a tile.
#[derive(Clone, Copy)]
pub(super) struct ShadedBeams<'a> {
    pub foreground: &'a Foreground,
    /// With how much of it is seen as alpha.
    pub sky: &'a SoaBuffer<Vector<f64, 4>>,
    pub stars: &'a SoaBuffer<Vector<f64>>,
}

/// What the pixels of one tile have gathered.
pub struct FilmTile {
    pub(super) lattice: Lattice,
    /// In the order of [`Aov`], and each in the lattice's slots.
    pub(super) aovs: Vec<(Aov, SoaBuffer<Vector<f64, 4>>)>,
    /// How many rays were traced for it.
    pub rays_traced: usize,
}

impl FilmTile {
    /// It has only the total, unless `passes` are wanted.
    pub fn new(lattice: Lattice, passes: bool) -> Self {
        let sheets = [Aov::Total, Aov::Matter, Aov::Sky, Aov::Stars, Aov::Objects];
        let sheets = sheets.into_iter().filter(|&sheet| passes || sheet == Aov::Total);
        Self {
            lattice,
            aovs: sheets.map(|sheet| (sheet, SoaBuffer::new(lattice.slot_count()))).collect(),
            rays_traced: 0,
        }
    }

    pub(super) fn add(&mut self, tile: &BeamTile, weight: f64, shaded: ShadedBeams) {
        let whole = BLOCK_SIZE * tile.pixel_blocks.len();
        for (sheet, sums) in &mut self.aovs {
            if *sheet == Aov::Objects && shaded.foreground.objects.is_empty() {
                continue;
            }
            let source = BeamContribution { aov: *sheet, shaded, tile, weight };
            AddPixelBeams { source, sums }.launch(whole);
            SplatSubpixelBeams { source, first_beam: whole, sums }.launch(tile.beams.len() - whole);
        }
    }

    /// One sheet's pixels row by row, each times a `gain` and with some `more` added.
    pub fn read(&self, sheet: Aov, gain: Linear, more: Linear) -> Vec<Linear> {
        let mut slots = bytemuck::zeroed_vec(self.lattice.slot_count());
        ReadAov { exposed: self.exposed_aov(sheet, gain, more), pixels: &mut slots }
            .launch(self.lattice.slot_count());
        self.lattice.to_row_major(&slots)
    }

    /// On a GPU: the same for the total, written into a band that is this part of the frame.
    pub fn paste(&self, gain: Linear, more: Linear, strip: &mut Strip, strip_region: Region) {
        let (exposed, lattice) = (self.exposed_aov(Aov::Total, gain, more), &self.lattice);
        PasteAov { exposed, lattice, strip, strip_region }
            .launch_on_gpu(lattice.region.size.area());
    }

    fn exposed_aov(&self, sheet: Aov, gain: Linear, more: Linear) -> ExposedAov<'_> {
        let [gain, offset] = [gain, more].map(|light| light.0.map(f64::from));
        ExposedAov { sums: &self.aovs[sheet as usize].1, gain, offset }
    }
}

/// What beams add to one sheet.
#[derive(Clone, Copy)]
struct BeamContribution<'a> {
    aov: Aov,
    shaded: ShadedBeams<'a>,
    tile: &'a BeamTile,
    weight: f64,
}

impl BeamContribution<'_> {
    #[inline(always)]
    fn weighted_value<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        let (front, sky, stars) = (
            self.shaded.foreground.total.get(item),
            self.shaded.sky.get(item),
            self.shaded.stars.get(item),
        );
        let (Vector([red, green, blue]), last) = match self.aov {
            Aov::Total => (front.color + Vector([sky[0], sky[1], sky[2]]) + stars, front.intensity),
            Aov::Matter => {
                let matter =
                    front.add_scaled(self.shaded.foreground.objects.get(item), item.zero - 1.0);
                (matter.color, matter.opacity)
            }
            Aov::Objects => {
                let objects = self.shaded.foreground.objects.get(item);
                (objects.color, objects.opacity)
            }
            Aov::Sky => (Vector([sky[0], sky[1], sky[2]]), sky[3]),
            Aov::Stars => (stars, item.zero),
        };
        Vector([red, green, blue, last]) * (self.tile.beams.get(item).weight * self.weight)
    }
}

/// Adds each beam that is a whole pixel to that one.
struct AddPixelBeams<'a> {
    source: BeamContribution<'a>,
    sums: &'a mut SoaBuffer<Vector<f64, 4>>,
}

impl Kernel for AddPixelBeams<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_listed_block(&self.source.tile.pixel_blocks);
        self.sums.set(at, self.sums.get(at) + self.source.weighted_value(item));
    }
}

/// Shares each small beam out among the four pixels around it.
struct SplatSubpixelBeams<'a> {
    source: BeamContribution<'a>,
    first_beam: usize,
    sums: &'a mut SoaBuffer<Vector<f64, 4>>,
}

impl Kernel for SplatSubpixelBeams<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, BeamTile { lattice, beams, supersampled, sphere_hits, .. }) =
            (item.offset(self.first_beam as isize), self.source.tile);
        let (beam, light) = (beams.get(at), self.source.weighted_value(at));
        let corner = beam.position.map_each(inlined!(|place: V| place.floor()));
        // The parts that go to the next pixel, under its tent and in its square. A telescope's pixels are squares,
        // and a beam that is right on the border of two gives half to each.
        let tent = beam.position - corner;
        let square =
            tent.map_each(inlined!(|past: V| ((past - 0.5) * 1e9 + 0.5).clamped(0.0, 1.0)));
        let mut objects = None;
        if !sphere_hits.queue.is_empty() && matches!(self.source.aov, Aov::Total | Aov::Objects) {
            let Vector([red, green, blue]) = self.source.shaded.foreground.objects.get(at).color
                * (beam.weight * self.source.weight);
            let centroid = (tent + sphere_hits.centroid_offsets.get(at))
                .map_each(inlined!(|part: V| part.clamped(0.0, 1.0)));
            objects = Some((Vector([red, green, blue, item.zero]), centroid));
        }
        for step in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let weight = inlined!(|onward: Vector<V, 2>| {
                (onward[0] + (step[0] - 1.0)).abs() * (onward[1] + (step[1] - 1.0)).abs()
            });
            let mut weights = Vector::filled(weight(tent));
            if self.source.aov == Aov::Total {
                weights[3] = weight(square);
            }
            let mut share = light * weights;
            if let Some((objects, centroid)) = objects {
                share = share.add_scaled(objects, weight(centroid) - weight(tent));
            }
            let slot = Index(lattice.slot(corner + Vector::splat(item.zero, step)));
            self.sums.scatter_add(
                slot,
                item.active & beam.weight.above(0.0) & supersampled.contains(slot),
                share,
            );
        }
    }
}

struct ExposedAov<'a> {
    sums: &'a SoaBuffer<Vector<f64, 4>>,
    gain: [f64; 4],
    offset: [f64; 4],
}

impl ExposedAov<'_> {
    #[inline(always)]
    fn value<V: Real>(&self, slot: impl Address<V>) -> Vector<V, 4> {
        let light = self.sums.get(slot) * Vector::splat(slot.zero(), self.gain)
            + Vector::splat(slot.zero(), self.offset);
        light
            .map_each(inlined!(|channel: V| channel.clamped(-MAX_CHANNEL_VALUE, MAX_CHANNEL_VALUE)))
    }
}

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

struct PasteAov<'a> {
    exposed: ExposedAov<'a>,
    lattice: &'a Lattice,
    strip: &'a mut Strip,
    strip_region: Region,
}

impl Kernel for PasteAov<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Region { left, top, size }, part) = (self.lattice.region, self.strip_region);
        let point @ Vector([col, row]) = size.pixel_of(item);
        let index = (row + (top - part.top) as f64) * part.size.width as f64
            + col
            + (left - part.left) as f64;
        self.strip.scatter(
            Index(index),
            item.active,
            self.exposed.value(Index(self.lattice.slot(point))),
        );
    }
}
