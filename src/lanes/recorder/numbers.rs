//! Arithmetic and control flow, written down.

use std::ops::{Neg, Not};

use super::{Name, declare, line, operators, uniform, value};
use crate::lanes::scalar::methods;
use crate::lanes::{Mask, Number};

#[derive(Clone, Copy)]
pub struct Truth(pub Name);

operators!(Truth: BitAnd bitand &, BitOr bitor |);

impl Not for Truth {
    type Output = Self;
    methods! { never:
        fn not(self) -> Self = Self(value!("!{}", self.0));
    }
}

impl Mask for Truth {
    fn enter(self) -> bool {
        line(format_args!("if {} {{", self.0));
        true
    }

    fn enter_round(self) -> bool {
        line(format_args!("if !{} {{ break; }}", self.0));
        true
    }

    fn leave_round(self) -> bool {
        self.leave();
        false
    }

    methods! { never:
        fn leave(self) = line("}");
        fn begin_loop() = line("loop {");
    }
}

#[derive(Clone, Copy)]
pub struct Float(pub Name);

operators!(Float: Add add +, Sub sub -, Mul mul *, Div div /);
operators!(Float, f64 as "f32": Add add +, Sub sub -, Mul mul *);

impl Neg for Float {
    type Output = Self;
    methods! { never:
        fn neg(self) -> Self = Self(value!("-{}", self.0));
    }
}

impl Number for Float {
    type Mask = Truth;
    type Single = Self;
    const SINGLE: bool = true;

    methods! { never:
        fn splat(self, _: f64) -> Self = Self(value!("bitcast<f32>({})", uniform()));
        fn constant(self, number: f64) -> Self = Self(value!("{:e}f", number as f32));
        fn mul_add(self, factor: Self, term: Self) -> Self =
            Self(value!("fma({}, {}, {})", self.0, factor.0, term.0));
        fn sqrt(self) -> Self = Self(value!("sqrt({})", self.0));
        fn abs(self) -> Self = Self(value!("abs({})", self.0));
        fn round(self) -> Self = Self(value!("round({})", self.0));
        fn floor(self) -> Self = Self(value!("floor({})", self.0));
        fn min(self, other: Self) -> Self = Self::select(self.lt(other), self, other);
        fn max(self, other: Self) -> Self = Self::select(other.lt(self), self, other);
        fn lt(self, other: Self) -> Truth = Truth(value!("{} < {}", self.0, other.0));
        fn le(self, other: Self) -> Truth = Truth(value!("{} <= {}", self.0, other.0));
        fn select(mask: Truth, yes: Self, no: Self) -> Self =
            Self(value!("select({}, {}, {})", no.0, yes.0, mask.0));
        fn flag(mask: Truth) -> Self = Self(value!("f32({})", mask.0));
        fn split_exponent(self) -> (Self, Self) = (
            Self(value!("f32(frexp({}).exp - 1)", self.0)),
            Self(value!("2f * frexp({}).fract", self.0)),
        );
        fn power_of_two(self) -> Self = Self(value!("ldexp(1f, i32({}))", self.0));
        fn rough_inverse_tenth_root(self) -> Self = Self(value!("pow(abs({}), -0.1f)", self.0));
        fn narrow(self) -> Self = self;
        fn widen(single: Self) -> Self = single;
        fn declare(self) -> Self = Self(declare("var", self.0));
        fn read(self) -> Self = Self(value!("{}", self.0));
    }

    fn assign(self, _: Truth, value: Self) -> Self {
        line(format_args!("{} = {};", self.0, value.0));
        self
    }
}
