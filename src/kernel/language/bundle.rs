//! Aggregates of numbers (arrays, tuples and structs) that a [compute kernel](crate::kernel) treats as a whole: it
//! selects or interpolates them component by component, carries them through a *masked block* (an `if` or loop body
//! that only some SIMD lanes run), and stores them in buffers.
//!
//! Each *component* is one [`Number`], a float with a value for every lane. `inlined!` forces a closure inline, and
//! `unrolled!` is an unrolled `for`. The *host* is the ordinary Rust code that launches kernels.

use crate::kernel::{Mask, Number, inlined, unrolled};

/// A [`Number`], or an array, a tuple or a [`record!`] of bundles. Its components are ordered depth first.
pub trait Bundle: Copy {
    /// The type of every component.
    type V: Number;
    /// The number of components, and so of columns in a structure-of-arrays buffer.
    const COMPONENTS: usize = size_of::<Self>() / size_of::<Self::V>();

    /// Combines each component, in order, with the matching one of `other`.
    fn zip_with(self, other: Self, combine: &mut impl FnMut(Self::V, Self::V) -> Self::V) -> Self;

    /// A bundle with `value` in every component.
    fn filled(value: Self::V) -> Self;

    /// Maps each component.
    #[inline(always)]
    fn map_each(self, mut map: impl FnMut(Self::V) -> Self::V) -> Self {
        self.zip_with(self, &mut inlined!(|value, _| map(value)))
    }

    /// Maps each component, given its index.
    #[inline(always)]
    fn map_indexed(self, mut map: impl FnMut(usize, Self::V) -> Self::V) -> Self {
        let mut next = 0;
        self.map_each(inlined!(|value| {
            next += 1;
            map(next - 1, value)
        }))
    }

    /// Calls `visit` with the index and the value of each component.
    #[inline(always)]
    fn for_each_indexed(self, mut visit: impl FnMut(usize, Self::V)) {
        self.map_indexed(inlined!(|index, value| {
            visit(index, value);
            value
        }));
    }

    /// Maps each component into a bundle of the same shape over another number type, as from `f64` to `f32` lanes.
    /// `lanes` is any value of that type. The bundle may have at most 24 components.
    #[inline(always)]
    fn map_into<B: Bundle>(self, lanes: B::V, map: impl Fn(Self::V) -> B::V) -> B {
        let mut components = [lanes; 24];
        self.for_each_indexed(inlined!(|index: usize, value| components[index] = map(value)));
        B::filled(lanes).map_indexed(inlined!(|index: usize, _| components[index]))
    }

    /// `self` in the lanes where `mask` is true, and `other` in the rest.
    #[inline(always)]
    fn if_else(self, mask: <Self::V as Number>::Mask, other: Self) -> Self {
        self.zip_with(other, &mut inlined!(|yes, no| Number::select(mask, yes, no)))
    }

    /// `self * factor`.
    #[inline(always)]
    fn scaled(self, factor: Self::V) -> Self {
        self.map_each(inlined!(|value: Self::V| value * factor))
    }

    /// `self + other * factor`, fused where the machine can.
    #[inline(always)]
    fn add_scaled(self, other: Self, factor: Self::V) -> Self {
        self.zip_with(other, &mut inlined!(|sum, term: Self::V| term.mul_add(factor, sum)))
    }

    /// Linear interpolation, as in GLSL: `self` at a `fraction` of 0, and `other` at 1.
    #[inline(always)]
    fn mix(self, other: Self, fraction: Self::V) -> Self {
        self.zip_with(
            other,
            &mut inlined!(|from: Self::V, to: Self::V| (to - from).mul_add(fraction, from)),
        )
    }

    /// Makes each component a variable that outlives a masked block ([`Number::declare_var`]). This and the next three
    /// methods serve only `when!` and `repeat!`, the macros for a masked `if` and loop.
    #[inline(always)]
    fn declare_vars(self) -> Self {
        self.map_each(inlined!(|value: Self::V| value.declare_var()))
    }

    /// [`Number::assign_var`] for each component: assigns `values` in the lanes that `ran` the block.
    #[inline(always)]
    fn assign_vars(self, ran: <Self::V as Number>::Mask, values: Self) -> Self {
        self.zip_with(
            values,
            &mut inlined!(|variable: Self::V, value| variable.assign_var(ran, value)),
        )
    }

    /// [`Number::read_var`] for each component.
    #[inline(always)]
    fn read_vars(self) -> Self {
        self.map_each(inlined!(|variable: Self::V| variable.read_var()))
    }

    /// Opens a loop ([`Mask::begin_loop`]), for a macro that has a value but cannot name its type.
    #[inline(always)]
    fn begin_loop(self) {
        <Self::V as Number>::Mask::begin_loop();
    }
}

/// The element type of an [`SoaBuffer`](crate::kernel::SoaBuffer): a bundle of `f64`, as the host sees it.
pub trait Record: Bundle<V = f64> {
    /// This record over a kernel's number type `V`.
    type On<V: Number>: Bundle<V = V>;
}

impl<V: Number> Bundle for V {
    type V = V;

    #[inline(always)]
    fn zip_with(self, other: V, combine: &mut impl FnMut(V, V) -> V) -> V {
        combine(self, other)
    }

    #[inline(always)]
    fn filled(value: V) -> V {
        value
    }
}

impl Record for f64 {
    type On<V: Number> = V;
}

impl<B: Bundle, const N: usize> Bundle for [B; N] {
    type V = B::V;

    #[inline(always)]
    fn zip_with(mut self, other: Self, combine: &mut impl FnMut(B::V, B::V) -> B::V) -> Self {
        unrolled!(index < N => { self[index] = self[index].zip_with(other[index], combine) });
        self
    }

    #[inline(always)]
    fn filled(value: B::V) -> Self {
        [B::filled(value); N]
    }
}

impl<R: Record, const N: usize> Record for [R; N] {
    type On<V: Number> = [R::On<V>; N];
}

/// Implements [`Bundle`] for tuples, given the type and the index of each field after the first.
macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<A: Bundle, $($name: Bundle<V = A::V>),*> Bundle for (A, $($name,)*) {
            type V = A::V;

            #[inline(always)]
            fn zip_with(self, other: Self, combine: &mut impl FnMut(A::V, A::V) -> A::V) -> Self {
                (self.0.zip_with(other.0, combine), $(self.$index.zip_with(other.$index, combine),)*)
            }

            #[inline(always)]
            fn filled(value: A::V) -> Self {
                (A::filled(value), $($name::filled(value),)*)
            }
        }
    )*};
}

tuples! {
    () (B 1) (B 1, C 2) (B 1, C 2, D 3) (B 1, C 2, D 3, E 4) (B 1, C 2, D 3, E 4, F 5)
    (B 1, C 2, D 3, E 4, F 5, G 6) (B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

/// Declares a struct that is generic over the number type `V`, and implements [`Bundle`] and [`Record`] for it. Every
/// field must be a bundle, and becomes public. `V` defaults to `f64`.
macro_rules! record {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident<V> {
        $($(#[$doc:meta])* $field:ident: $type:ty,)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug)]
        $visibility struct $name<V = f64> {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl<V: $crate::kernel::Number> $crate::kernel::Bundle for $name<V> {
            type V = V;

            #[inline(always)]
            fn zip_with(self, other: Self, combine: &mut impl FnMut(V, V) -> V) -> Self {
                Self { $($field: $crate::kernel::Bundle::zip_with(self.$field, other.$field, combine),)* }
            }

            #[inline(always)]
            fn filled(value: V) -> Self {
                Self { $($field: $crate::kernel::Bundle::filled(value),)* }
            }
        }

        impl $crate::kernel::Record for $name {
            type On<V: $crate::kernel::Number> = $name<V>;
        }
    };
}
pub(crate) use record;
