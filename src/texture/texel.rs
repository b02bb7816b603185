//! How a texture stores its light.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use crate::color::{Linear, linear_from_code};
use crate::lanes::{Item, Kernel, Lookup, Real, Vector, inlined};
use crate::raster::{Light, OutOfMemory, Raster, Size};

/// A texture at its full size.
#[derive(Debug)]
pub enum Texels {
    /// Opaque 8-bit sRGB, as most panoramas are. It is kept so, in under half the memory.
    Codes(Raster<[u8; 3]>),
    Floats(Raster<Texel>),
}

impl Texels {
    /// Texels whose rows are drawn in parallel, each given its index.
    pub fn draw(
        size: Size,
        draw: impl Fn(usize, &mut [Linear]) + Sync,
    ) -> Result<Self, OutOfMemory> {
        let mut texels = Raster::zeroed(size)?;
        texels.update_rows(|row, texels| {
            let mut light = vec![Linear::NONE; size.width];
            draw(row, &mut light);
            Texel::pack(&light, texels);
        });
        Ok(Self::Floats(texels))
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Codes(codes) => codes.size(),
            Self::Floats(texels) => texels.size(),
        }
    }
}

/// Four unsigned 16-bit floats, each with 6 bits of exponent and 10 of mantissa. Unlike IEEE
/// half floats they hold the sun of an HDR panorama, and unpack with a shift and a product.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Texel([u16; 4]);

const BIAS: f64 = (1u128 << 96) as f64;
const FAINTEST: f64 = 1e-9;
const BRIGHTEST: f64 = 4e9;

/// NaN, infinite and negative channels become 0, so that they cannot spread.
#[inline(always)]
fn packed<V: Real>(channel: V) -> V::Word {
    let is_sound = channel.above(FAINTEST) & channel.le(channel.splat(f32::MAX.into()));
    ((channel.at_most(BRIGHTEST).only(is_sound) * (1.0 / BIAS)).to_bits() + (1 << 12)) >> 13
}

/// The channel in the low half of a word.
#[inline(always)]
fn unpacked<V: Real>(word: V::Word) -> V {
    V::from_bits((word & 0xffff) << 13) * BIAS
}

impl Texel {
    pub fn pack(light: &[Linear], texels: &mut [Self]) {
        let mut words = vec![0; 4 * light.len()];
        Pack { channels: bytemuck::cast_slice(light), words: &mut words }.launch(4 * light.len());
        let halves: &mut [u16] = bytemuck::cast_slice_mut(texels);
        halves.iter_mut().zip(words).for_each(|(half, word)| *half = word as u16);
    }
}

impl From<Linear> for Texel {
    #[inline]
    fn from(light: Linear) -> Self {
        Self(light.0.map(|channel| u32::from(packed(f64::from(channel))) as u16))
    }
}

impl From<Texel> for Linear {
    #[inline]
    fn from(Texel(halves): Texel) -> Self {
        Self(halves.map(|half| unpacked::<f64>(f64::from(half).whole()) as f32))
    }
}

/// How many texels side by side are read at once.
pub const RUN: usize = 4;

/// A texel as it is stored, in a table that has some to spare at its end.
pub trait Stored: Pod + Default + Send + Sync {
    /// The light of a run, from an index on.
    fn run<V: Real>(
        table: &(impl Lookup<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN];
}

#[inline(always)]
fn from_halves<V: Real>(first: V::Word, second: V::Word) -> Vector<V, 4> {
    Vector([unpacked(first), unpacked(first >> 16), unpacked(second), unpacked(second >> 16)])
}

impl Stored for Texel {
    #[inline(always)]
    fn run<V: Real>(
        table: &(impl Lookup<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN] {
        let ([a, b, c, d], [e, f, g, h]) =
            (V::gather_four(table, index), V::gather_four(table, index + 2));
        [from_halves(a, b), from_halves(c, d), from_halves(e, f), from_halves(g, h)]
    }
}

/// The codes in the low bytes of three words.
#[inline(always)]
fn from_codes<V: Real>(red: V::Word, green: V::Word, blue: V::Word) -> Vector<V, 4> {
    let light = inlined!(|word: V::Word| linear_from_code(V::from_whole(word & 0xff)));
    Vector([light(red), light(green), light(blue), light(red).one()])
}

impl Stored for [u8; 3] {
    #[inline(always)]
    fn run<V: Real>(
        table: &(impl Lookup<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN] {
        let [a, b, c, _] = V::gather_four(table, index);
        [
            from_codes(a, a >> 8, a >> 16),
            from_codes(a >> 24, b, b >> 8),
            from_codes(b >> 16, b >> 24, c),
            from_codes(c >> 8, c >> 16, c >> 24),
        ]
    }
}

impl<T: Stored> Light for T {
    fn light(stored: &[Self], count: usize) -> Cow<'_, [Linear]> {
        let mut light = bytemuck::zeroed_vec(count);
        Unpack { stored, light: &mut light }.launch(count);
        light.into()
    }
}

struct Pack<'a> {
    channels: &'a [f32],
    words: &'a mut [u32],
}

impl Kernel for Pack<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store(self.words, packed(item.load(self.channels)));
    }
}

struct Unpack<'a, T> {
    stored: &'a [T],
    light: &'a mut [Linear],
}

impl<T: Stored> Kernel for Unpack<'_, T> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store_four(
            Linear::fours_mut(self.light),
            T::run(self.stored, item.index().whole())[0],
        );
    }
}
