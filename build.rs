//! Chooses the x86 instruction sets for which the kernels are compiled.
//!
//! A release build has all of them, and picks one when it runs. A development build has only the widest that the
//! building machine has, since each costs about a fifth of the time. Both have the scalar fallback.

use std::env::var;

/// The values of `cfg(kernels)`, from the widest down.
const INSTRUCTION_SETS: [&str; 3] = ["avx512", "avx2", "sse4.2"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!(
        "cargo::rustc-check-cfg=cfg(kernels, values(\"{}\"))",
        INSTRUCTION_SETS.join("\", \"")
    );
    let runs_only_here =
        var("PROFILE").is_ok_and(|it| it == "debug") && var("HOST") == var("TARGET");
    let only_set = widest_here().filter(|_| runs_only_here);
    for set in INSTRUCTION_SETS {
        if only_set.is_none_or(|only| only == set) {
            println!("cargo::rustc-cfg=kernels=\"{set}\"");
        }
    }
}

/// The widest instruction set of this machine, if it is an x86. The AVX-512 kernels need Ice Lake's extensions.
fn widest_here() -> Option<&'static str> {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let present = [
        is_x86_feature_detected!("avx512vbmi2"),
        is_x86_feature_detected!("avx2"),
        is_x86_feature_detected!("sse4.2"),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let present = [false; 3];
    INSTRUCTION_SETS
        .into_iter()
        .zip(present)
        .find_map(|(set, is_present)| is_present.then_some(set))
}
