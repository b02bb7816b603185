//! Macros that control inlining and unrolling, on which the speed of SIMD code depends.

/// A closure that is always inlined, as any over lanes must be.
macro_rules! inlined {
    ($closure:expr) => {
        ::std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}

/// Runs a block for each index below a constant of at most 10. Left to itself the compiler keeps
/// such loops, and then cannot see which of their results are never used.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:block) => {
        unrolled!(@ $index, $count, $body, 0 1 2 3 4 5 6 7 8 9)
    };
    (@ $index:ident, $count:expr, $body:block, $($value:literal)*) => {{
        const { assert!($count <= 10) };
        $(if const { $value < $count } {
            let $index: usize = ::std::convert::identity($value);
            $body
        })*
    }};
}

/// Implements methods that are each one expression. They are always inlined, unless they begin with `never:`.
macro_rules! methods {
    ($how:ident: $(fn $name:ident $(<$generic:ident $(: $bound:path)?>)? ($($arguments:tt)*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[inline($how)]
        fn $name $(<$generic $(: $bound)?>)? ($($arguments)*) $(-> $result)? {
            $body
        }
    )*};
    ($($methods:tt)*) => {
        $crate::kernel::language::inlining::methods!(always: $($methods)*);
    };
}

pub(crate) use {inlined, methods, unrolled};
