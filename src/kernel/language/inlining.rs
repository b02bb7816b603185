//! Macros that force inlining and unrolling in [compute kernels](crate::kernel). SIMD code is compiled for the chosen
//! instruction set only if it is inlined into its *launch*: the loop over work items, which has the
//! `#[target_feature]`s.

/// Marks a closure `#[inline(always)]`, as every closure over a kernel's SIMD values must be. Stable Rust allows that
/// attribute only on an argument, hence the call of `identity`.
macro_rules! inlined {
    ($closure:expr) => {
        ::std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}

/// `unrolled!(index < N => { … })` expands a block once for each index below a constant of at most 10. The compiler
/// would keep a plain loop, and could then not remove the iterations whose results are unused.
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

/// Defines one-expression methods, each written `fn name(…) -> T = expression;`, for the SIMD and GPU back ends. They
/// are `#[inline(always)]`, or `#[inline(never)]` if the list begins with `never:`.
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
