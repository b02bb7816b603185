//! How a texture stores its light.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use crate::color::{Linear, linear_from_code};
use crate::kernel::{GatherSource, Item, Kernel, Real, Vector, inlined};
use crate::raster::{OutOfMemory, PixelFormat, Raster, Size};

/// A texture at its full size.
#[derive(Debug)]
pub enum TexelImage {
    /// Opaque 8-bit sRGB, as most panoramas are. It is kept so, in under half the memory.
    Srgb8(Raster<[u8; 3]>),
    Float16(Raster<Texel>),
}

impl TexelImage {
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
        Ok(Self::Float16(texels))
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Srgb8(codes) => codes.size(),
            Self::Float16(texels) => texels.size(),
        }
    }
}

/// Four unsigned 16-bit floats, each with 6 bits of exponent and 10 of mantissa. Unlike IEEE
/// half floats they hold the sun of an HDR panorama, and unpack with a shift and a product.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Texel([u16; 4]);

const EXPONENT_SCALE: f64 = (1u128 << 96) as f64;
const MIN_CHANNEL: f64 = 1e-9;
const MAX_CHANNEL: f64 = 4e9;

/// NaN, infinite and negative channels become 0, so that they cannot spread.
#[inline(always)]
fn pack_channel<V: Real>(channel: V) -> V::Word {
    let is_sound = channel.above(MIN_CHANNEL) & channel.le(channel.splat(f32::MAX.into()));
    ((channel.at_most(MAX_CHANNEL).zero_unless(is_sound) * (1.0 / EXPONENT_SCALE)).to_bits()
        + (1 << 12))
        >> 13
}

/// The channel in the low half of a word.
#[inline(always)]
fn unpack_channel<V: Real>(word: V::Word) -> V {
    V::from_bits((word & 0xffff) << 13) * EXPONENT_SCALE
}

impl Texel {
    pub fn pack(light: &[Linear], texels: &mut [Self]) {
        let mut words = vec![0; 4 * light.len()];
        PackTexels { channels: bytemuck::cast_slice(light), words: &mut words }
            .launch(4 * light.len());
        let halves: &mut [u16] = bytemuck::cast_slice_mut(texels);
        halves.iter_mut().zip(words).for_each(|(half, word)| *half = word as u16);
    }
}

impl From<Linear> for Texel {
    #[inline]
    fn from(light: Linear) -> Self {
        Self(light.0.map(|channel| u32::from(pack_channel(f64::from(channel))) as u16))
    }
}

impl From<Texel> for Linear {
    #[inline]
    fn from(Texel(halves): Texel) -> Self {
        Self(halves.map(|half| unpack_channel::<f64>(f64::from(half).to_int()) as f32))
    }
}

/// How many texels side by side are read at once.
pub const RUN_LENGTH: usize = 4;

/// A texel as it is stored, in a table that has some to spare at its end.
pub trait TexelFormat: Pod + Default + Send + Sync {
    /// The light of a run, from an index on.
    fn load_run<V: Real>(
        table: &(impl GatherSource<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN_LENGTH];
}

#[inline(always)]
fn decode_float16<V: Real>(first: V::Word, second: V::Word) -> Vector<V, 4> {
    Vector([
        unpack_channel(first),
        unpack_channel(first >> 16),
        unpack_channel(second),
        unpack_channel(second >> 16),
    ])
}

impl TexelFormat for Texel {
    #[inline(always)]
    fn load_run<V: Real>(
        table: &(impl GatherSource<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN_LENGTH] {
        let ([a, b, c, d], [e, f, g, h]) = (V::gather4(table, index), V::gather4(table, index + 2));
        [decode_float16(a, b), decode_float16(c, d), decode_float16(e, f), decode_float16(g, h)]
    }
}

/// The codes in the low bytes of three words.
#[inline(always)]
fn decode_srgb8<V: Real>(red: V::Word, green: V::Word, blue: V::Word) -> Vector<V, 4> {
    let light = inlined!(|word: V::Word| linear_from_code(V::from_int(word & 0xff)));
    Vector([light(red), light(green), light(blue), light(red).one()])
}

impl TexelFormat for [u8; 3] {
    #[inline(always)]
    fn load_run<V: Real>(
        table: &(impl GatherSource<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN_LENGTH] {
        let [a, b, c, _] = V::gather4(table, index);
        [
            decode_srgb8(a, a >> 8, a >> 16),
            decode_srgb8(a >> 24, b, b >> 8),
            decode_srgb8(b >> 16, b >> 24, c),
            decode_srgb8(c >> 8, c >> 16, c >> 24),
        ]
    }
}

impl<T: TexelFormat> PixelFormat for T {
    fn decode(stored: &[Self], count: usize) -> Cow<'_, [Linear]> {
        let mut light = bytemuck::zeroed_vec(count);
        UnpackTexels { stored, light: &mut light }.launch(count);
        light.into()
    }
}

struct PackTexels<'a> {
    channels: &'a [f32],
    words: &'a mut [u32],
}

impl Kernel for PackTexels<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store(self.words, pack_channel(item.load(self.channels)));
    }
}

struct UnpackTexels<'a, T> {
    stored: &'a [T],
    light: &'a mut [Linear],
}

impl<T: TexelFormat> Kernel for UnpackTexels<'_, T> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store_vec4(
            Linear::as_vec4s_mut(self.light),
            T::load_run(self.stored, item.index().to_int())[0],
        );
    }
}
