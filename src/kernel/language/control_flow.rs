//! Control flow in which each lane goes its own way.
//!
//! On SIMD lanes a block runs for all of them if any needs it, and only those lanes keep its results. So
//! a block lists the variables from outside it that it changes, and must mask what it writes to tables.

/// `when!(mask => [x, y] { … })` runs a block for the lanes of a mask, which may change `x` and `y`.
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
        let mut held = $crate::kernel::Bundle::declare_vars(($($name,)+));
        if $crate::kernel::Mask::begin_if(mask) {
            { $($body)* };
            held = $crate::kernel::Bundle::assign_vars(held, mask, ($($name,)+));
            $crate::kernel::Mask::end_if(mask);
        }
        ($($name,)+) = $crate::kernel::Bundle::read_vars(held);
    }};
}

/// `repeat!(while condition => [x, y] { … })` runs a block again and again, for each lane until its
/// condition fails. `repeat!(for index in count => [x, y] { … })` counts from 0.
/// `repeat!(in index from first, while condition => …)` counts alike in all lanes, for a [`Shared`](crate::kernel::Shared) index.
macro_rules! repeat {
    (while $condition:expr => [$($name:ident),+] { $($body:tt)* }) => {{
        let mut held = $crate::kernel::Bundle::declare_vars(($($name,)+));
        $crate::kernel::Bundle::begin_loop(held);
        loop {
            #[allow(unused_assignments)]
            {
                ($($name,)+) = $crate::kernel::Bundle::read_vars(held);
            }
            let running = $condition;
            if !$crate::kernel::Mask::begin_iteration(running) {
                break;
            }
            { $($body)* };
            held = $crate::kernel::Bundle::assign_vars(held, running, ($($name,)+));
            if !$crate::kernel::Mask::end_iteration(running) {
                break;
            }
        }
        #[allow(unused_assignments)]
        {
            ($($name,)+) = $crate::kernel::Bundle::read_vars(held);
        }
    }};
    (in $index:ident from $first:expr, while $condition:expr => [$($name:ident),+] { $($body:tt)* }) => {{
        let mut rounds = $crate::kernel::Number::declare_var($first);
        $crate::kernel::repeat!(while $condition => [$($name),+] {
            let $index = $crate::kernel::Number::read_var(rounds);
            let all = $crate::kernel::Number::le($first, $first);
            rounds = $crate::kernel::Number::assign_var(rounds, all, $index + 1.0);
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
