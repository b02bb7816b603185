//! Arithmetic and control flow for the [recorder](super): the traits of a compute kernel's floats ([`Number`]) and
//! booleans ([`Mask`]), on symbolic values whose operations emit WGSL.
//!
//! A value is only the number n of the statement that defines it as `vn`. In the [templates](super::recording), each
//! `#` takes the next argument, and `$` is the new statement's own number. Bit tricks go through `f32`, which has an
//! exponent bias of 127 and 23 bits of mantissa.
//!
//! `emit` appends a statement, `value!` a `let` of an expression, and `uniform` a read of a word from the CPU. Each
//! returns the statement's number. `methods! { never: … }` defines methods that are never inlined, and `operators!`
//! defines operators that emit their own symbol.

use std::ops::{Neg, Not};

use super::recording::{emit, operators, uniform, value};
use crate::kernel::language::inlining::methods;
use crate::kernel::{Mask, Number};

/// A symbolic `bool`.
#[derive(Clone, Copy)]
pub struct WgslBool(pub u32);

operators!([] WgslBool: BitAnd bitand &, BitOr bitor |);

impl Not for WgslBool {
    type Output = Self;

    methods! { never: fn not(self) -> Self = Self(value!("!v#", self.0)); }
}

impl Mask for WgslBool {
    fn begin_if(self) -> bool {
        emit("if v# {", &[self.0]);
        true
    }

    fn end_if(self) {
        emit("}", &[]);
    }

    fn begin_loop() {
        emit("loop {", &[]);
    }

    fn begin_iteration(self) -> bool {
        emit("if !v# { break; }", &[self.0]);
        true
    }

    /// Returns false to end the Rust loop, since the body is recorded only once.
    fn end_iteration(self) -> bool {
        self.end_if();
        false
    }
}

/// A symbolic `f32`, or an `f64` if `IS_F64`.
#[derive(Clone, Copy)]
pub struct WgslFloat<const IS_F64: bool>(pub u32);

pub type WgslF32 = WgslFloat<false>;
pub type WgslF64 = WgslFloat<true>;

operators!([const IS_F64: bool] WgslFloat<IS_F64>: Add add +, Sub sub -, Mul mul *, Div div /);
operators!(
    [const IS_F64: bool] WgslFloat<IS_F64>, f64,
    |lanes, number| lanes.splat(number).0 => Add add +, Sub sub -, Mul mul *
);

impl<const IS_F64: bool> Neg for WgslFloat<IS_F64> {
    type Output = Self;

    methods! { never: fn neg(self) -> Self = Self(value!("-v#", self.0)); }
}

impl<const IS_F64: bool> Number for WgslFloat<IS_F64> {
    type Mask = WgslBool;
    type Single = WgslF32;
    const IS_F32: bool = !IS_F64;

    methods! {
        never:
        fn mul_add(self, factor: Self, term: Self) -> Self = Self(value!("fma(v#, v#, v#)", self.0, factor.0, term.0));
        fn abs(self) -> Self = Self(value!("abs(v#)", self.0));
        fn round(self) -> Self = Self(value!("round(v#)", self.0));
        fn floor(self) -> Self = Self(value!("floor(v#)", self.0));
        fn min(self, other: Self) -> Self = Self::select(self.lt(other), self, other);
        fn max(self, other: Self) -> Self = Self::select(other.lt(self), self, other);
        fn lt(self, other: Self) -> WgslBool = WgslBool(value!("v# < v#", self.0, other.0));
        fn le(self, other: Self) -> WgslBool = WgslBool(value!("v# <= v#", self.0, other.0));
        fn select(mask: WgslBool, yes: Self, no: Self) -> Self =
            Self(value!("select(v#, v#, v#)", no.0, yes.0, mask.0));
        // A flag is a mask as 1 or 0. To narrow is to convert to `f32`, and to widen is to convert back.
        fn flag(mask: WgslBool) -> Self = Self::widen(WgslFloat(value!("f32(v#)", mask.0)));
        fn narrow(self) -> WgslF32 = WgslFloat(if IS_F64 { value!("f32(v#)", self.0) } else { self.0 });
        fn widen(single: WgslF32) -> Self = Self(if IS_F64 { value!("f64(v#)", single.0) } else { single.0 });
        fn narrow_mask(mask: WgslBool) -> WgslBool = mask;
        fn widen_mask(mask: WgslBool) -> WgslBool = mask;
        fn exp2_int(self) -> Self =
            Self::widen(WgslFloat(value!("bitcast<f32>((i32(v#) + 127) << 23u)", self.narrow().0)));
        fn declare_var(self) -> Self = Self(emit("var v$ = v#;", &[self.0]));
        fn read_var(self) -> Self = Self(value!("v#", self.0));
    }

    /// Emits `number` as a uniform. Uniforms are 32-bit words, so an `f64` is sent as the sum of three `f32`s.
    #[inline(never)]
    fn splat(self, mut number: f64) -> Self {
        let parts = (0..if IS_F64 { 3 } else { 1 }).map(|_| {
            let part = number as f32;
            number = if part.is_finite() { number - f64::from(part) } else { 0.0 };
            Self::widen(WgslFloat(value!("bitcast<f32>(v#)", uniform(part.to_bits()))))
        });
        parts.reduce(|sum, part| sum + part).unwrap_or(self)
    }

    #[inline(never)]
    fn constant(self, number: f64) -> Self {
        // The templates `~` and `@` print a literal `f64` and `f32` from its bits.
        let [first, second] = bytemuck::cast(number);
        Self(if IS_F64 {
            value!("~", first, second)
        } else {
            value!("@", (number as f32).to_bits())
        })
    }

    /// Vulkan promises the root of an `f64` only to the precision of an `f32`, so it is refined by a step of Newton's
    /// method.
    #[inline(never)]
    fn sqrt(self) -> Self {
        let root = Self(value!("sqrt(v#)", self.0));
        if IS_F64 {
            Self::select(self.zero().lt(root), (root + self / root) * self.constant(0.5), root)
        } else {
            root
        }
    }

    #[inline(never)]
    fn split_exponent(self) -> (Self, Self) {
        let exponent =
            Self::widen(WgslFloat(value!("f32(bitcast<u32>(v#) >> 23u) - 127f", self.narrow().0)));
        (exponent, self * (-exponent).exp2_int())
    }

    /// Approximates x^−0.1 on the float's bits: 1/16 + 1/32 + 1/128 is about 0.1. The SIMD back end does likewise, so
    /// that the geodesic integrator, whose step control this serves, takes the same steps on both.
    #[inline(never)]
    fn approx_inverse_tenth_root(self) -> Self {
        let (bits, one) = (value!("bitcast<u32>(abs(v#))", self.narrow().0), 1f32.to_bits());
        let offset = one + (one >> 4) + (one >> 5) + (one >> 7);
        Self::widen(WgslFloat(value!(
            "bitcast<f32>(#u - (v# >> 4u) - (v# >> 5u) - (v# >> 7u))",
            offset,
            bits,
            bits,
            bits
        )))
    }

    /// Needs no mask, since only the invocations that entered the block reach the assignment.
    #[inline(never)]
    fn assign_var(self, _: WgslBool, value: Self) -> Self {
        emit("v# = v#;", &[self.0, value.0]);
        self
    }
}
