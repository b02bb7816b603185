//! The two formats in which textures store texels, and their decoding to linear RGBA with premultiplied alpha.
//!
//! They are opaque 8-bit sRGB, as `[u8; 3]`, and four 16-bit floats of our own format, as [`Texel`]. The functions that
//! are generic over `V` are for [compute kernels](crate::kernel), with one item per SIMD lane. A *word* is a `u32` in
//! each lane, and `gather4` reads the four words that begin at an entry of a table (a `GatherSource`). `Linear` is RGBA
//! in `f32`, a `Raster` is a 2D array, and a `PixelFormat` is whatever decodes to `Linear`.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use crate::color::{Linear, linear_from_code};
use crate::kernel::{GatherSource, Item, Kernel, Real, Vector, inlined};
use crate::raster::{OutOfMemory, PixelFormat, Raster, Size};

/// A decoded image at its full size, from which a texture's MIP map is built.
#[derive(Debug)]
pub enum TexelImage {
    /// Opaque 8-bit sRGB, as most panoramas are. It is kept encoded, which takes under half the memory.
    Srgb8(Raster<[u8; 3]>),
    /// Any other image, in linear light.
    Float16(Raster<Texel>),
}

impl TexelImage {
    /// An image whose rows are computed in parallel, by `draw(row_index, colors)`.
    pub fn draw(
        size: Size,
        draw: impl Fn(usize, &mut [Linear]) + Sync,
    ) -> Result<Self, OutOfMemory> {
        let mut texels = Raster::zeroed(size)?;
        texels.update_rows(|row, texels| {
            let mut colors = vec![Linear::NONE; size.width];
            draw(row, &mut colors);
            Texel::pack(&colors, texels);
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

/// Linear RGBA as four unsigned 16-bit floats, each with 6 bits of exponent and 10 of mantissa. Unlike IEEE half floats
/// they can hold the sun of an HDR panorama, and they unpack with only a shift and a product.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Texel([u16; 4]);

/// A channel is stored as bits 13 to 28 of the `f32` channel / 2⁹⁶. The division brings the biased exponent into the
/// range of 6 bits.
const EXPONENT_SCALE: f64 = (1u128 << 96) as f64;
/// Channels up to this value are stored as 0. It is just above 2⁻³⁰, the least normal value of the format.
const MIN_CHANNEL: f64 = 1e-9;
/// Channels are clamped to this value, which is just under 2³².
const MAX_CHANNEL: f64 = 4e9;

/// Packs a channel into the low half of a word. NaN, infinite and negative values become 0, so that filtering cannot
/// spread them.
#[inline(always)]
fn pack_channel<V: Real>(channel: V) -> V::Word {
    let is_valid = channel.above(MIN_CHANNEL) & channel.le(channel.splat(f32::MAX.into()));
    let scaled = channel.at_most(MAX_CHANNEL).zero_unless(is_valid) * (1.0 / EXPONENT_SCALE);
    // Round away the low 13 bits of the mantissa.
    (scaled.to_bits() + (1 << 12)) >> 13
}

/// Unpacks the channel in the low half of a word.
#[inline(always)]
fn unpack_channel<V: Real>(word: V::Word) -> V {
    V::from_bits((word & 0xffff) << 13) * EXPONENT_SCALE
}

impl Texel {
    /// Packs a row of colors into texels.
    pub fn pack(colors: &[Linear], texels: &mut [Self]) {
        let mut words = vec![0; 4 * colors.len()];
        PackTexels { channels: bytemuck::cast_slice(colors), words: &mut words }
            .launch(4 * colors.len());
        let halves: &mut [u16] = bytemuck::cast_slice_mut(texels);
        halves.iter_mut().zip(words).for_each(|(half, word)| *half = word as u16);
    }
}

impl From<Linear> for Texel {
    #[inline]
    fn from(color: Linear) -> Self {
        Self(color.0.map(|channel| u32::from(pack_channel(f64::from(channel))) as u16))
    }
}

impl From<Texel> for Linear {
    #[inline]
    fn from(Texel(halves): Texel) -> Self {
        Self(halves.map(|half| unpack_channel::<f64>(f64::from(half).to_int()) as f32))
    }
}

/// The number of consecutive texels in a *run*, which the texture filter reads at once.
pub const RUN_LENGTH: usize = 4;

/// A format of texels that a kernel can decode.
pub trait TexelFormat: Pod + Default + Send + Sync {
    /// Decodes the run that begins at `index`. Only the texels whose gathers end within the table are right, so a table
    /// needs padding after its last texel.
    fn load_run<V: Real>(
        table: &(impl GatherSource<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN_LENGTH];
}

/// Decodes a [`Texel`] from its two words.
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

/// Decodes an opaque color from the sRGB codes in the low bytes of three words.
#[inline(always)]
fn decode_srgb8<V: Real>(red: V::Word, green: V::Word, blue: V::Word) -> Vector<V, 4> {
    let decode = inlined!(|word: V::Word| linear_from_code(V::from_int(word & 0xff)));
    Vector([decode(red), decode(green), decode(blue), decode(red).one()])
}

impl TexelFormat for [u8; 3] {
    #[inline(always)]
    fn load_run<V: Real>(
        table: &(impl GatherSource<Entry = Self> + ?Sized),
        index: V::Word,
    ) -> [Vector<V, 4>; RUN_LENGTH] {
        // Four texels of three bytes fill three words.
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
        let mut colors = bytemuck::zeroed_vec(count);
        UnpackTexels { stored, colors: &mut colors }.launch(count);
        colors.into()
    }
}

/// The kernel that packs channels, with one channel for each item.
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

/// The kernel that decodes texels, with one texel for each item.
struct UnpackTexels<'a, T> {
    stored: &'a [T],
    colors: &'a mut [Linear],
}

impl<T: TexelFormat> Kernel for UnpackTexels<'_, T> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        item.store_vec4(
            Linear::as_vec4s_mut(self.colors),
            T::load_run(self.stored, item.index().to_int())[0],
        );
    }
}
