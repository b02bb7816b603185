//! How a texture stores its light.

use std::ops::Range;

use crate::color::Linear;
use crate::raster::{Raster, Size};

/// A texture at its full size.
#[derive(Debug)]
pub enum Texels {
    /// Opaque 8-bit sRGB, as most panoramas are. It is kept so, in under half the memory.
    Codes(Raster<[u8; 3]>),
    Floats(Raster<Texel>),
}

impl Texels {
    pub fn size(&self) -> Size {
        match self {
            Self::Codes(codes) => codes.size(),
            Self::Floats(texels) => texels.size(),
        }
    }
}

/// Four unsigned 16-bit floats, each with 6 bits of exponent and 10 of mantissa. Unlike IEEE
/// half floats they hold the sun of an HDR panorama, and unpack with a shift and a product.
#[derive(Clone, Copy, Debug, Default)]
pub struct Texel([u16; 4]);

const BIAS: f32 = (1u128 << 96) as f32;
const RANGE: Range<f32> = 1e-9..4e9;

impl From<Linear> for Texel {
    /// NaN, infinite and negative channels become 0, so that they cannot spread.
    #[inline]
    fn from(light: Linear) -> Self {
        let Range { start, end } = RANGE;
        let light = light.map(|channel| if channel > start { channel } else { 0.0 });
        let light = light.map(|channel| if channel < f32::INFINITY { channel } else { 0.0 });
        let light = light.map(|channel| if channel < end { channel } else { end }) * (1.0 / BIAS);
        let pack = |channel: usize| ((light.0[channel].to_bits() + (1 << 12)) >> 13) as u16;
        Self([pack(0), pack(1), pack(2), pack(3)])
    }
}

impl From<Texel> for Linear {
    #[inline]
    fn from(Texel(channels): Texel) -> Self {
        let unpack = |channel: usize| f32::from_bits(u32::from(channels[channel]) << 13);
        Self([unpack(0), unpack(1), unpack(2), unpack(3)]) * BIAS
    }
}
