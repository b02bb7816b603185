//! Scene-linear and display-encoded color, as two types so that they cannot be mixed up, and the matrices and transfer
//! functions between color spaces.
//!
//! The renderer's working space is linear sRGB (Rec. 709 primaries, D65 white). Matrices are row-major. The functions
//! that are generic over `V` serve compute kernels, with one value per SIMD lane. `Vector::splat` broadcasts constants
//! to the type of its first argument.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use crate::kernel::{Number, Vector, math};

/// Linear RGBA with sRGB primaries and premultiplied alpha.
///
/// A channel is negative for a color outside the sRGB gamut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Linear(pub [f32; 4]);

/// A display-referred RGB color: sRGB-encoded, with each channel from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Display(pub [f32; 3]);

/// CIE XYZ to linear sRGB (IEC 61966-2-1), from the primaries and D65 at full precision.
const RGB_FROM_XYZ: [[f64; 3]; 3] = [
    [3.240_969_94, -1.537_383_18, -0.498_610_76],
    [-0.969_243_64, 1.875_967_50, 0.041_555_06],
    [0.055_630_08, -0.203_976_96, 1.056_971_51],
];

/// Linear sRGB to linear Rec. 2020 (ITU-R BT.2087).
pub(crate) const REC2020_FROM_RGB: [[f64; 3]; 3] = [
    [0.627_403_90, 0.329_283_04, 0.043_313_07],
    [0.069_097_29, 0.919_540_40, 0.011_362_32],
    [0.016_391_44, 0.088_013_31, 0.895_595_25],
];
/// Linear sRGB to ACEScg, with Bradford's chromatic adaptation.
pub(crate) const ACESCG_FROM_RGB: [[f64; 3]; 3] = [
    [0.613_097_40, 0.339_523_15, 0.047_379_45],
    [0.070_193_72, 0.916_353_88, 0.013_452_40],
    [0.020_615_59, 0.109_569_77, 0.869_814_63],
];

impl Linear {
    /// Transparent black.
    pub const NONE: Self = Self([0.0; 4]);
    /// Opaque white of luminance 1.
    pub const WHITE: Self = Self([1.0; 4]);

    /// An opaque color.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue, 1.0])
    }

    /// The opaque color with these CIE XYZ coordinates.
    pub(crate) fn from_xyz(xyz: [f64; 3]) -> Self {
        let [red, green, blue] = math::transform(&RGB_FROM_XYZ, xyz);
        Self::rgb(red as f32, green as f32, blue as f32)
    }

    /// The luminance Y.
    #[inline]
    pub fn luminance(self) -> f32 {
        luminance(self.color()) as f32
    }

    /// The greatest of red, green and blue.
    pub(crate) fn greatest_channel(self) -> f32 {
        self.0[0].max(self.0[1]).max(self.0[2])
    }

    /// The red, green and blue channels.
    pub(crate) fn color(self) -> Vector<f64> {
        Vector([self.0[0].into(), self.0[1].into(), self.0[2].into()])
    }

    /// Views a row of colors in the form that kernels read.
    pub(crate) fn as_vec4s(row: &[Self]) -> &[[f32; 4]] {
        bytemuck::cast_slice(row)
    }

    /// Views a row of colors in the form that kernels write.
    pub(crate) fn as_vec4s_mut(row: &mut [Self]) -> &mut [[f32; 4]] {
        bytemuck::cast_slice_mut(row)
    }

    /// The opacity, from 0 to 1.
    #[inline]
    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    /// Replaces the alpha, and leaves the other channels as they are.
    #[inline]
    pub(crate) fn with_alpha(self, alpha: f32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], alpha])
    }

    /// Maps all four channels.
    #[inline]
    pub(crate) fn map(self, channel: impl Fn(f32) -> f32) -> Self {
        self.zip(self, |value, _| channel(value))
    }

    /// Combines two colors, channel by channel.
    #[inline]
    pub(crate) fn zip(self, other: Self, channel: impl Fn(f32, f32) -> f32) -> Self {
        // Spelled out, since the compiler does not always inline `array::map` and then cannot vectorize.
        let [r, g, b, a] = self.0;
        let [r2, g2, b2, a2] = other.0;
        Self([channel(r, r2), channel(g, g2), channel(b, b2), channel(a, a2)])
    }

    /// Linear interpolation: this color at a `fraction` of 0, and `other` at 1.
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

/// Decodes an 8-bit sRGB color, which is opaque.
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

/// Decodes sRGB colors that are written as 0xRRGGBB.
pub(crate) fn palette<const N: usize>(codes: [u32; N]) -> [Linear; N] {
    codes.map(|code| [16, 8, 0].map(|shift| (code >> shift) as u8).into())
}

/// The luminance Y of a linear sRGB color.
#[inline(always)]
pub(crate) fn luminance<V: Number>(color: Vector<V>) -> V {
    color.dot(Vector::splat(color[0], [0.212_639, 0.715_169, 0.072_192]))
}

/// Decodes an sRGB code from 0 to 255 in a kernel, where a table lookup would be too slow. The curved part is a minimax
/// fit to [`linear_from_srgb`], within 4 parts in 10,000.
#[inline(always)]
pub(crate) fn linear_from_code<V: Number>(code: V) -> V {
    const FIT: [f64; 6] = {
        let mut fit =
            [8.915_273e-4, 0.033_653_07, 0.510_334_6, 0.699_145_48, -0.350_775_33, 0.106_750_65];
        // The fit is in code / 255, so fold that scale into the coefficients.
        let (mut power, mut unit) = (0, 1.0);
        while power < fit.len() {
            fit[power] *= unit;
            (power, unit) = (power + 1, unit / 255.0);
        }
        fit
    };
    V::select(code.below(10.5), code * (1.0 / (255.0 * 12.92)), math::polynomial(code, &FIT))
}

/// The sRGB decoding curve (IEC 61966-2-1), for an encoded value from 0 to 1.
pub(crate) const fn linear_from_srgb(code: f32) -> f32 {
    if code <= 0.04045 {
        return code / 12.92;
    }
    // `powf` is not a `const fn`. So x^2.4 is computed as x² times the fifth root of x², by Newton's method.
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

/// The sRGB encoding curve, for a linear value from 0 to 1. Its curved part is a polynomial in the fourth root of the
/// value, which is within a thirtieth of a 16-bit code.
#[inline(always)]
pub(crate) fn srgb_from_linear<V: Number>(linear: V) -> V {
    #[rustfmt::skip]
    const FIT: [f64; 8] = [
        -0.058_512_809, 0.124_529_052, 1.455_912_17, -1.138_333_69,
        1.177_546_85, -0.865_594_882, 0.376_442_433, -0.071_989_374,
    ];
    let curved = math::polynomial(linear.sqrt().sqrt(), &FIT);
    V::select(linear.below(0.003_130_8), linear * 12.92, curved)
}

/// The PQ signal from 0 to 1 for a luminance in cd/m², where 1 is 10,000 (SMPTE ST 2084).
#[inline(always)]
pub(crate) fn pq_from_nits<V: Number>(nits: V) -> V {
    let [m1, m2, c1, c2, c3] = [2610.0 / 4.0, 2523.0 * 128.0, 3424.0, 2413.0 * 32.0, 2392.0 * 32.0]
        .map(|number| number / 4096.0);
    let power = math::exp(math::ln((nits * 1e-4).at_least(1e-20)) * m1);
    math::exp(math::ln((power * c2 + c1) / (power * c3 + 1.0)) * m2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_encoding_curve_is_the_standards_power() {
        for linear in (4..=1000).map(|step| f64::from(step) / 1000.0) {
            let power = 1.055 * linear.powf(1.0 / 2.4) - 0.055;
            assert!((super::srgb_from_linear(linear) - power).abs() < 5e-7);
        }
    }

    #[test]
    fn the_decoding_curve_is_the_standards_power() {
        for code in 11..=255 {
            let power = ((f64::from(code) / 255.0 + 0.055) / 1.055).powf(2.4);
            assert!((f64::from(super::Linear::from([code; 3]).0[0]) / power - 1.0).abs() < 1e-6);
            assert!((super::linear_from_code(f64::from(code)) / power - 1.0).abs() < 4e-4);
        }
    }
}
