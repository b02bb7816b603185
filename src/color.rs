//! Light and display color, as two types so that they cannot be mixed up.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

use crate::lanes::{Real, math};

/// Linear light with sRGB primaries, and an alpha by which it is already multiplied.
///
/// A channel is negative for a color outside the sRGB gamut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(16))]
pub struct Linear(pub [f32; 4]);

/// A color as a display takes it: sRGB-encoded, with each channel from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Display(pub [f32; 3]);

/// CIE XYZ to linear sRGB (IEC 61966-2-1), from the primaries and D65 at full precision.
const RGB_FROM_XYZ: [[f64; 3]; 3] = [
    [3.240_969_94, -1.537_383_18, -0.498_610_76],
    [-0.969_243_64, 1.875_967_50, 0.041_555_06],
    [0.055_630_08, -0.203_976_96, 1.056_971_51],
];

impl Linear {
    /// No light, and transparent.
    pub const NONE: Self = Self([0.0; 4]);
    /// Opaque white of luminance 1.
    pub const WHITE: Self = Self([1.0; 4]);

    /// An opaque color.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue, 1.0])
    }

    pub(crate) fn from_xyz(xyz: [f64; 3]) -> Self {
        let [red, green, blue] = math::transform(&RGB_FROM_XYZ, xyz);
        Self::rgb(red as f32, green as f32, blue as f32)
    }

    /// The luminance Y.
    #[inline]
    pub fn luminance(self) -> f32 {
        0.212_639 * self.0[0] + 0.715_169 * self.0[1] + 0.072_192 * self.0[2]
    }

    /// How much of what is behind this hides.
    #[inline]
    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    #[inline]
    pub(crate) fn with_alpha(self, alpha: f32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], alpha])
    }

    #[inline]
    pub(crate) fn map(self, channel: impl Fn(f32) -> f32) -> Self {
        self.zip(self, |value, _| channel(value))
    }

    #[inline]
    pub(crate) fn zip(self, other: Self, channel: impl Fn(f32, f32) -> f32) -> Self {
        // Spelled out, since the compiler does not always inline `array::map` and then cannot vectorize.
        let [r, g, b, a] = self.0;
        let [r2, g2, b2, a2] = other.0;
        Self([channel(r, r2), channel(g, g2), channel(b, b2), channel(a, a2)])
    }

    /// This light in front of another, which it hides by its alpha.
    #[inline]
    pub(crate) fn over(self, behind: Self) -> Self {
        self + behind * (1.0 - self.alpha())
    }

    /// This color at `fraction` 0, and `other` at 1.
    #[inline]
    pub(crate) fn mix(self, other: Self, fraction: f32) -> Self {
        self + (other - self) * fraction
    }
}

impl Add for Linear {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl AddAssign for Linear {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Linear {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl Mul for Linear {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }
}

impl Mul<f32> for Linear {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        self.map(|channel| channel * factor)
    }
}

impl Sum for Linear {
    fn sum<I: Iterator<Item = Self>>(colors: I) -> Self {
        colors.fold(Self::NONE, Self::add)
    }
}

/// The light that a display gives for 8-bit sRGB codes.
///
/// ```
/// let gray = kerr_render::color::Linear::from([188u8; 3]);
/// assert!((gray.luminance() - 0.5).abs() < 0.01);
/// ```
impl From<[u8; 3]> for Linear {
    #[inline]
    fn from([red, green, blue]: [u8; 3]) -> Self {
        static CURVE: [f32; 256] = {
            let mut curve = [0.0; 256];
            let mut code = 0;
            while code < 256 {
                curve[code] = linear_from_srgb(code as f32 / 255.0);
                code += 1;
            }
            curve
        };
        Self::rgb(CURVE[usize::from(red)], CURVE[usize::from(green)], CURVE[usize::from(blue)])
    }
}

/// The sRGB decoding curve, for a code from 0 to 1.
pub(crate) const fn linear_from_srgb(code: f32) -> f32 {
    if code <= 0.04045 {
        return code / 12.92;
    }
    // `powf` cannot make a constant. The power 2.4 is a square times its own fifth root, by Newton.
    let base = (code as f64 + 0.055) / 1.055;
    let square = base * base;
    let mut root = 1.0;
    let mut step = 0;
    while step < 10 {
        root = 0.8 * root + 0.2 * square / (root * root * root * root);
        step += 1;
    }
    (square * root) as f32
}

/// The sRGB encoding curve, for light from 0 to 1.
#[inline(always)]
pub(crate) fn srgb_from_linear<V: Real>(light: V) -> V {
    let curved = math::exp(math::ln(light.at_least(1e-3)) * (1.0 / 2.4)) * 1.055 - 0.055;
    V::select(light.below(0.003_130_8), light * 12.92, curved)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_decoding_curve_is_the_standards_power() {
        for code in 11..=255 {
            let power = ((f64::from(code) / 255.0 + 0.055) / 1.055).powf(2.4);
            assert!((f64::from(super::Linear::from([code; 3]).0[0]) / power - 1.0).abs() < 1e-6);
        }
    }
}
