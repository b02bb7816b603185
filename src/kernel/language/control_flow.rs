//! Masked control flow: the `if` and the loop of a [compute kernel](crate::kernel), whose SIMD lanes may diverge. A
//! *mask* is one boolean per lane.
//!
//! On the CPU a block runs for all lanes if any lane needs it, and a select then keeps its results only in the lanes of
//! the mask. So a block must list the outer variables that it assigns, each a [`Bundle`](crate::kernel::Bundle) (a
//! number, or an aggregate of them), and must mask its own writes to buffers. For a GPU the same macros emit WGSL's
//! `if` and `loop`, and the listed variables become `var`s.
//!
//! On the CPU, `begin_if` and `begin_iteration` test whether any lane is true. For a GPU they emit the opening and
//! return true, and `end_iteration` returns false, so that a body is emitted just once.

/// `when!(mask => [x, y] { … })` runs a block for the lanes in `mask`. It may assign `x` and `y`, which keep their
/// values in the other lanes. Without the list it may assign nothing.
macro_rules! when {
    ($mask:expr => $([])? { $($body:tt)* }) => {{
        let mask = $mask;
        if $crate::kernel::Mask::begin_if(mask) {
            { $($body)* };
            $crate::kernel::Mask::end_if(mask);
        }
    }};
    ($mask:expr => [$($name:ident),+] { $($body:tt)* }) => {{
        let mask = $mask;
        let mut variables = $crate::kernel::Bundle::declare_vars(($($name,)+));
        if $crate::kernel::Mask::begin_if(mask) {
            { $($body)* };
            variables = $crate::kernel::Bundle::assign_vars(variables, mask, ($($name,)+));
            $crate::kernel::Mask::end_if(mask);
        }
        ($($name,)+) = $crate::kernel::Bundle::read_vars(variables);
    }};
}

/// A masked loop, which may assign the listed variables. It has three forms.
///
/// - `repeat!(while condition => [x, y] { … })` repeats in each lane until its condition fails.
/// - `repeat!(for index in count => [x, y] { … })` counts from 0 up to each lane's own `count`.
/// - `repeat!(in index from first, while condition => [x, y] { … })` also has a counter, which goes on in the lanes
///   that have finished. It is thus equal in all lanes, as a broadcast read at a
///   [`UniformIndex`](crate::kernel::UniformIndex) requires.
macro_rules! repeat {
    (while $condition:expr => [$($name:ident),+] { $($body:tt)* }) => {{
        let mut variables = $crate::kernel::Bundle::declare_vars(($($name,)+));
        $crate::kernel::Bundle::begin_loop(variables);
        loop {
            #[allow(unused_assignments)]
            {
                ($($name,)+) = $crate::kernel::Bundle::read_vars(variables);
            }
            let running = $condition;
            if !$crate::kernel::Mask::begin_iteration(running) {
                break;
            }
            { $($body)* };
            variables = $crate::kernel::Bundle::assign_vars(variables, running, ($($name,)+));
            if !$crate::kernel::Mask::end_iteration(running) {
                break;
            }
        }
        #[allow(unused_assignments)]
        {
            ($($name,)+) = $crate::kernel::Bundle::read_vars(variables);
        }
    }};
    (in $index:ident from $first:expr, while $condition:expr => [$($name:ident),+] { $($body:tt)* }) => {{
        let mut counter = $crate::kernel::Number::declare_var($first);
        $crate::kernel::repeat!(while $condition => [$($name),+] {
            let $index = $crate::kernel::Number::read_var(counter);
            let all_lanes = $crate::kernel::Number::le($first, $first);
            counter = $crate::kernel::Number::assign_var(counter, all_lanes, $index + 1.0);
            { $($body)* };
        })
    }};
    (for $index:ident in $count:expr => [$($name:ident),*] { $($body:tt)* }) => {{
        let count = $count;
        let mut $index = $crate::kernel::Number::zero(count);
        $crate::kernel::repeat!(while $crate::kernel::Number::lt($index, count) => [$index $(, $name)*] {
            { $($body)* };
            $index = $index + $crate::kernel::Number::one(count);
        })
    }};
}

pub(crate) use {repeat, when};
