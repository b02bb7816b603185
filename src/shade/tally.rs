//! The light that shading adds up.

use super::foreground::Foreground;
use crate::beams::{Lattice, Tile};
use crate::color::Linear;
use crate::lanes::{Address, BLOCK, Bundle, Index, Item, Kernel, Planes, Real, Vector, inlined};
use crate::raster::{Band, Region};

/// The most light that a channel holds, which keeps the glare's sums finite.
const BRIGHTEST: f64 = 1e30;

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
pub enum Sheet {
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
pub(super) struct Shaded<'a> {
    pub front: &'a Foreground,
    /// With how much of it is seen as alpha.
    pub sky: &'a Planes<Vector<f64, 4>>,
    pub stars: &'a Planes<Vector<f64>>,
}

/// What the pixels of one tile have gathered.
pub struct Tally {
    pub(super) lattice: Lattice,
    /// In the order of [`Sheet`], and each in the lattice's slots.
    pub(super) sheets: Vec<(Sheet, Planes<Vector<f64, 4>>)>,
    /// How many rays were traced for it.
    pub rays: usize,
}

impl Tally {
    /// It has only the total, unless `passes` are wanted.
    pub fn new(lattice: Lattice, passes: bool) -> Self {
        let sheets = [Sheet::Total, Sheet::Matter, Sheet::Sky, Sheet::Stars, Sheet::Objects];
        let sheets = sheets.into_iter().filter(|&sheet| passes || sheet == Sheet::Total);
        Self {
            lattice,
            sheets: sheets.map(|sheet| (sheet, Planes::new(lattice.slots()))).collect(),
            rays: 0,
        }
    }

    pub(super) fn add(&mut self, tile: &Tile, weight: f64, shaded: Shaded) {
        let whole = BLOCK * tile.blocks.len();
        for (sheet, sums) in &mut self.sheets {
            if *sheet == Sheet::Objects && shaded.front.objects.is_empty() {
                continue;
            }
            let source = Addend { sheet: *sheet, shaded, tile, weight };
            AddWhole { source, sums }.launch(whole);
            AddSmall { source, first: whole, sums }.launch(tile.beams.len() - whole);
        }
    }

    /// One sheet's pixels row by row, each times a `gain` and with some `more` added.
    pub fn read(&self, sheet: Sheet, gain: Linear, more: Linear) -> Vec<Linear> {
        let mut slots = bytemuck::zeroed_vec(self.lattice.slots());
        ReadSheet { exposed: self.exposed(sheet, gain, more), pixels: &mut slots }
            .launch(self.lattice.slots());
        self.lattice.in_rows(&slots)
    }

    /// On a GPU: the same for the total, written into a band that is this part of the frame.
    pub fn paste(&self, gain: Linear, more: Linear, band: &mut Band, part: Region) {
        let (exposed, lattice) = (self.exposed(Sheet::Total, gain, more), &self.lattice);
        PasteSheet { exposed, lattice, band, part }.launch_on_gpu(lattice.region.size.area());
    }

    fn exposed(&self, sheet: Sheet, gain: Linear, more: Linear) -> Exposed<'_> {
        let [gain, more] = [gain, more].map(|light| light.0.map(f64::from));
        Exposed { sums: &self.sheets[sheet as usize].1, gain, more }
    }
}

/// What beams add to one sheet.
#[derive(Clone, Copy)]
struct Addend<'a> {
    sheet: Sheet,
    shaded: Shaded<'a>,
    tile: &'a Tile,
    weight: f64,
}

impl Addend<'_> {
    #[inline(always)]
    fn light<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        let (front, sky, stars) = (
            self.shaded.front.all.get(item),
            self.shaded.sky.get(item),
            self.shaded.stars.get(item),
        );
        let (Vector([red, green, blue]), last) = match self.sheet {
            Sheet::Total => {
                (front.color + Vector([sky[0], sky[1], sky[2]]) + stars, front.intensity)
            }
            Sheet::Matter => {
                let matter = front.plus(self.shaded.front.objects.get(item), item.zero - 1.0);
                (matter.color, matter.cover)
            }
            Sheet::Objects => {
                let objects = self.shaded.front.objects.get(item);
                (objects.color, objects.cover)
            }
            Sheet::Sky => (Vector([sky[0], sky[1], sky[2]]), sky[3]),
            Sheet::Stars => (stars, item.zero),
        };
        Vector([red, green, blue, last]) * (self.tile.beams.get(item).share * self.weight)
    }
}

/// Adds each beam that is a whole pixel to that one.
struct AddWhole<'a> {
    source: Addend<'a>,
    sums: &'a mut Planes<Vector<f64, 4>>,
}

impl Kernel for AddWhole<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_blocks(&self.source.tile.blocks);
        self.sums.set(at, self.sums.get(at) + self.source.light(item));
    }
}

/// Shares each small beam out among the four pixels around it.
struct AddSmall<'a> {
    source: Addend<'a>,
    first: usize,
    sums: &'a mut Planes<Vector<f64, 4>>,
}

impl Kernel for AddSmall<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, Tile { lattice, beams, summed, glimpses, .. }) =
            (item.moved(self.first as isize), self.source.tile);
        let (beam, light) = (beams.get(at), self.source.light(at));
        let corner = beam.place.each(inlined!(|place: V| place.floor()));
        // The parts that go to the next pixel, under its tent and in its square. A telescope's pixels are squares,
        // and a beam that is right on the border of two gives half to each.
        let tent = beam.place - corner;
        let square = tent.each(inlined!(|past: V| ((past - 0.5) * 1e9 + 0.5).within(0.0, 1.0)));
        let mut objects = None;
        if !glimpses.queue.is_empty() && matches!(self.source.sheet, Sheet::Total | Sheet::Objects)
        {
            let Vector([red, green, blue]) =
                self.source.shaded.front.objects.get(at).color * (beam.share * self.source.weight);
            let centroid =
                (tent + glimpses.offsets.get(at)).each(inlined!(|part: V| part.within(0.0, 1.0)));
            objects = Some((Vector([red, green, blue, item.zero]), centroid));
        }
        for step in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let weight = inlined!(|onward: Vector<V, 2>| {
                (onward[0] + (step[0] - 1.0)).abs() * (onward[1] + (step[1] - 1.0)).abs()
            });
            let mut weights = Vector::filled(weight(tent));
            if self.source.sheet == Sheet::Total {
                weights[3] = weight(square);
            }
            let mut share = light * weights;
            if let Some((objects, centroid)) = objects {
                share = share.plus(objects, weight(centroid) - weight(tent));
            }
            let slot = Index(lattice.slot(corner + Vector::splat(item.zero, step)));
            self.sums.scatter_add(
                slot,
                item.exists & beam.share.above(0.0) & summed.holds(slot),
                share,
            );
        }
    }
}

struct Exposed<'a> {
    sums: &'a Planes<Vector<f64, 4>>,
    gain: [f64; 4],
    more: [f64; 4],
}

impl Exposed<'_> {
    #[inline(always)]
    fn light<V: Real>(&self, slot: impl Address<V>) -> Vector<V, 4> {
        let light = self.sums.get(slot) * Vector::splat(slot.zero(), self.gain)
            + Vector::splat(slot.zero(), self.more);
        light.each(inlined!(|channel: V| channel.within(-BRIGHTEST, BRIGHTEST)))
    }
}

struct ReadSheet<'a> {
    exposed: Exposed<'a>,
    pixels: &'a mut [Linear],
}

impl Kernel for ReadSheet<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store_four(Linear::fours_mut(self.pixels), self.exposed.light(item));
    }
}

struct PasteSheet<'a> {
    exposed: Exposed<'a>,
    lattice: &'a Lattice,
    band: &'a mut Band,
    part: Region,
}

impl Kernel for PasteSheet<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Region { left, top, size }, part) = (self.lattice.region, self.part);
        let point @ Vector([col, row]) = size.place_of(item);
        let index = (row + (top - part.top) as f64) * part.size.width as f64
            + col
            + (left - part.left) as f64;
        self.band.scatter(
            Index(index),
            item.exists,
            self.exposed.light(Index(self.lattice.slot(point))),
        );
    }
}
