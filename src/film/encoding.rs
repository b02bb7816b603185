//! From light to the whole numbers of a file.

use super::Grade;
use crate::color::Linear;
use crate::kernel::random::{r2_sequence, uniform};
use crate::kernel::{Item, Kernel, Number, Real, Vector, inlined};
use crate::raster::{PixelBuffer, Region, Strip};

/// How some light becomes sRGB codes.
#[derive(Clone, Copy)]
pub struct SrgbEncoding<'a> {
    pub grade: &'a Grade,
    /// Whether a channel has two bytes, with the high one first, and not one.
    pub deep: bool,
    pub dither: bool,
    /// The part of the picture that it is.
    pub region: Region,
}

impl SrgbEncoding<'_> {
    pub fn write(self, light: &[Linear], bytes: &mut [u8]) {
        self.write_with(light, bytes, |kernel, count| kernel.launch(count));
    }

    /// The same on a GPU.
    pub fn write_strip(self, light: &Strip, bytes: &mut [u8]) {
        self.write_with(light, bytes, |kernel, count| kernel.launch_on_gpu(count));
    }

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
                let ([r, g, b, _], [red, green, blue, _]) = (low.to_le_bytes(), high.to_le_bytes());
                *pixel = [red, r, green, g, blue, b];
            }
        } else {
            for (pixel, low) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(low) {
                pixel.copy_from_slice(&low.to_le_bytes()[..3]);
            }
        }
    }
}

struct EncodeSrgb<'a, P: ?Sized> {
    encoding: SrgbEncoding<'a>,
    light: &'a P,
    /// For each pixel, the low bytes of its codes, and any high ones.
    low: &'a mut [u32],
    high: &'a mut [u32],
}

impl<P: PixelBuffer + ?Sized> Kernel for EncodeSrgb<'_, P> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let SrgbEncoding { grade, deep, dither, region: Region { left, top, size } } =
            self.encoding;
        let color = grade.apply_lanes(self.light.load_pixel(item));
        let offset = match dither {
            true => dither_threshold(
                (size.pixel_of(item) + Vector::splat(item.zero, [left as f64, top as f64])).0,
            ),
            false => item.zero + 0.5,
        };
        let most = if deep { u16::MAX } else { u8::MAX.into() };
        let code = inlined!(|channel: usize| unrounded_code(color[channel], most, offset).to_int());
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

/// A channel as a number up to `most`, whose whole part is its code.
#[inline(always)]
fn unrounded_code<V: Number>(channel: V, most: u16, threshold: V) -> V {
    (channel * f64::from(most) + threshold).clamped(0.0, most.into())
}

/// The 8-bit codes of a color. It rounds in `f32`, so that a tie goes as it does in a file.
#[cfg(feature = "terminal")]
#[inline]
pub fn quantize(color: crate::color::Display) -> [u8; 3] {
    color.0.map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// The dither threshold at a pixel, between 0 and 1. It stays clear of both, so that rounding cannot lift black or dim white.
#[inline(always)]
pub fn dither_threshold<V: Real>(pixel: [V; 2]) -> V {
    uniform::<V>(r2_sequence(pixel)) * 0.98 + 0.01
}
