//! The last step of post-processing: *grades* linear light (saturation, tone map, sRGB curve and any LUT), and
//! quantizes it to 8-bit or 16-bit *codes*, with optional dither.
//!
//! The dither depends only on a pixel's position in the *frame* (the whole image), so a crop matches it. The compute
//! kernel here handles one item per SIMD lane: see [`crate::kernel`].

use super::Grade;
use crate::color::Linear;
use crate::kernel::random::{r2_sequence, uniform};
use crate::kernel::{Item, Kernel, Number, Real, Vector, inlined};
use crate::raster::{PixelBuffer, Region, Strip};

/// How a region of linear light becomes interleaved RGB bytes.
#[derive(Clone, Copy)]
pub struct SrgbEncoding<'a> {
    pub grade: &'a Grade,
    /// Whether a channel has 16 bits, big-endian, and not 8.
    pub deep: bool,
    pub dither: bool,
    /// The region of the frame that the light covers.
    pub region: Region,
}

impl SrgbEncoding<'_> {
    /// Encodes the region on the CPU. `bytes` must have 3 bytes for each pixel, or 6 if the encoding is `deep`.
    pub fn write(self, light: &[Linear], bytes: &mut [u8]) {
        self.write_with(light, bytes, |kernel, count| kernel.launch(count));
    }

    /// Encodes a strip of rows that is on the GPU.
    pub fn write_strip(self, light: &Strip, bytes: &mut [u8]) {
        self.write_with(light, bytes, |kernel, count| kernel.launch_on_gpu(count));
    }

    /// Runs the kernel with `launch`, and interleaves its output.
    fn write_with<P: PixelBuffer + ?Sized>(
        self,
        light: &P,
        bytes: &mut [u8],
        launch: impl Fn(&mut EncodeSrgb<P>, usize),
    ) {
        let count = self.region.size.area();
        let [mut low, mut high] =
            [count, if self.deep { count } else { 0 }].map(|count| vec![0; count]);
        launch(&mut EncodeSrgb { encoding: self, light, low: &mut low, high: &mut high }, count);
        if self.deep {
            for (pixel, (low, high)) in
                bytes.as_chunks_mut().0.iter_mut().zip(low.into_iter().zip(high))
            {
                let ([r_low, g_low, b_low, _], [r_high, g_high, b_high, _]) =
                    (low.to_le_bytes(), high.to_le_bytes());
                *pixel = [r_high, r_low, g_high, g_low, b_high, b_low];
            }
        } else {
            for (pixel, low) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(low) {
                pixel.copy_from_slice(&low.to_le_bytes()[..3]);
            }
        }
    }
}

/// The kernel that grades and quantizes, with one item per pixel.
struct EncodeSrgb<'a, P: ?Sized> {
    encoding: SrgbEncoding<'a>,
    light: &'a P,
    /// For each pixel, the low bytes of its three codes, with red's in the least significant place.
    low: &'a mut [u32],
    /// The high bytes, packed in the same way. It is empty for 8 bits.
    high: &'a mut [u32],
}

impl<P: PixelBuffer + ?Sized> Kernel for EncodeSrgb<'_, P> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let SrgbEncoding { grade, deep, dither, region: Region { left, top, size } } =
            self.encoding;
        let color = grade.apply_lanes(self.light.load_pixel(item));
        let threshold = match dither {
            true => dither_threshold(
                (size.pixel_of(item) + Vector::splat(item.zero, [left as f64, top as f64])).0,
            ),
            false => item.zero + 0.5,
        };
        let max_code = if deep { u16::MAX } else { u8::MAX.into() };
        let code =
            inlined!(|channel: usize| unrounded_code(color[channel], max_code, threshold).to_int());
        let (red, green, blue) = (code(0), code(1), code(2));
        let bytes = inlined!(|shift: u32| (red >> shift) & 0xff
            | ((green >> shift) & 0xff) << 8
            | ((blue >> shift) & 0xff) << 16);
        item.store(self.low, bytes(0));
        if deep {
            item.store(self.high, bytes(8));
        }
    }
}

/// A channel from 0 to 1 as a number whose integer part is its code. A `threshold` of 0.5 rounds to nearest.
#[inline(always)]
fn unrounded_code<V: Number>(channel: V, max_code: u16, threshold: V) -> V {
    (channel * f64::from(max_code) + threshold).clamped(0.0, max_code.into())
}

/// The 8-bit codes of a display color, with no dither. It rounds in `f32`, so that a tie goes as it does in a file.
#[cfg(feature = "terminal")]
#[inline]
pub fn quantize(color: crate::color::Display) -> [u8; 3] {
    color.0.map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// The dither threshold at a pixel, from the R2 low-discrepancy sequence. It stays clear of 0 and 1, so that rounding
/// cannot lift black or dim white.
#[inline(always)]
pub fn dither_threshold<V: Real>(pixel: [V; 2]) -> V {
    // `uniform` turns 32 bits into a number in [0, 1).
    uniform::<V>(r2_sequence(pixel)) * 0.98 + 0.01
}
