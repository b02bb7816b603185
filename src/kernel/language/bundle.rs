//! Several numbers that go together: through a block, into a table, or through the same arithmetic.

use crate::kernel::{Mask, Number, inlined, unrolled};

/// A number, or an array, a tuple or a [`record!`] of bundles.
pub trait Bundle: Copy {
    type V: Number;
    /// How many numbers it has.
    const COMPONENTS: usize = size_of::<Self>() / size_of::<Self::V>();

    /// Joins each of its numbers, in order, with the same one of another.
    fn zip_with(self, other: Self, join: &mut impl FnMut(Self::V, Self::V) -> Self::V) -> Self;

    fn filled(value: Self::V) -> Self;

    #[inline(always)]
    fn map_each(self, mut change: impl FnMut(Self::V) -> Self::V) -> Self {
        self.zip_with(self, &mut inlined!(|value, _| change(value)))
    }

    /// Changes each of its numbers, given its place among them.
    #[inline(always)]
    fn map_indexed(self, mut change: impl FnMut(usize, Self::V) -> Self::V) -> Self {
        let mut next = 0;
        self.map_each(inlined!(|value| {
            next += 1;
            change(next - 1, value)
        }))
    }

    /// Shows each of its numbers to a closure, with its place among them.
    #[inline(always)]
    fn for_each_indexed(self, mut visit: impl FnMut(usize, Self::V)) {
        self.map_indexed(inlined!(|index, value| {
            visit(index, value);
            value
        }));
    }

    /// The same numbers in a bundle of the same shape on other lanes, each changed to those.
    #[inline(always)]
    fn map_into<B: Bundle>(self, lanes: B::V, change: impl Fn(Self::V) -> B::V) -> B {
        let mut numbers = [lanes; 24];
        self.for_each_indexed(inlined!(|index: usize, value| numbers[index] = change(value)));
        B::filled(lanes).map_indexed(inlined!(|index: usize, _| numbers[index]))
    }

    /// Itself where a mask is true, and otherwise another.
    #[inline(always)]
    fn if_else(self, mask: <Self::V as Number>::Mask, other: Self) -> Self {
        self.zip_with(other, &mut inlined!(|yes, no| Number::select(mask, yes, no)))
    }

    #[inline(always)]
    fn scaled(self, factor: Self::V) -> Self {
        self.map_each(inlined!(|value: Self::V| value * factor))
    }

    /// Itself with a multiple of another added.
    #[inline(always)]
    fn add_scaled(self, other: Self, factor: Self::V) -> Self {
        self.zip_with(other, &mut inlined!(|own, more: Self::V| more.mul_add(factor, own)))
    }

    /// Itself at a `fraction` of 0, and another at 1.
    #[inline(always)]
    fn mix(self, other: Self, fraction: Self::V) -> Self {
        self.zip_with(
            other,
            &mut inlined!(|from: Self::V, to: Self::V| (to - from).mul_add(fraction, from)),
        )
    }

    #[inline(always)]
    fn declare_vars(self) -> Self {
        self.map_each(inlined!(|value: Self::V| value.declare_var()))
    }

    #[inline(always)]
    fn assign_vars(self, ran: <Self::V as Number>::Mask, values: Self) -> Self {
        self.zip_with(values, &mut inlined!(|held: Self::V, value| held.assign_var(ran, value)))
    }

    #[inline(always)]
    fn read_vars(self) -> Self {
        self.map_each(inlined!(|held: Self::V| held.read_var()))
    }

    #[inline(always)]
    fn begin_loop(self) {
        <Self::V as Number>::Mask::begin_loop();
    }
}

/// A bundle of `f64` that stands for the same bundle on any lanes, as what a table holds.
pub trait Record: Bundle<V = f64> {
    type On<V: Number>: Bundle<V = V>;
}

impl<V: Number> Bundle for V {
    type V = V;

    #[inline(always)]
    fn zip_with(self, other: V, join: &mut impl FnMut(V, V) -> V) -> V {
        join(self, other)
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
    fn zip_with(mut self, other: Self, join: &mut impl FnMut(B::V, B::V) -> B::V) -> Self {
        unrolled!(index < N => { self[index] = self[index].zip_with(other[index], join) });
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

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<A: Bundle, $($name: Bundle<V = A::V>),*> Bundle for (A, $($name,)*) {
            type V = A::V;

            #[inline(always)]
            fn zip_with(self, other: Self, join: &mut impl FnMut(A::V, A::V) -> A::V) -> Self {
                (self.0.zip_with(other.0, join), $(self.$index.zip_with(other.$index, join),)*)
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

/// Declares a struct of bundles over `V`, as a [`Bundle`] and a [`Record`].
macro_rules! record {
    ($(#[$about:meta])* $seen:vis struct $name:ident<V> {
        $($(#[$doc:meta])* $field:ident: $type:ty,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug)]
        $seen struct $name<V = f64> {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl<V: $crate::kernel::Number> $crate::kernel::Bundle for $name<V> {
            type V = V;

            #[inline(always)]
            fn zip_with(self, other: Self, join: &mut impl FnMut(V, V) -> V) -> Self {
                Self { $($field: $crate::kernel::Bundle::zip_with(self.$field, other.$field, join),)* }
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
