//! Clocks. Every figure is the best of a few runs, since noise only ever adds time.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// What a process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub bytes: f64,
}

fn usage(who: UsageWho) -> (f64, f64) {
    let usage = getrusage(who).expect("the system reports usage");
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    (
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6,
        usage.max_rss() as f64 * unit,
    )
}

/// The CPU seconds that some work takes in this process.
pub fn cpu(runs: usize, mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let (before, _) = usage(UsageWho::RUSAGE_SELF);
        work();
        usage(UsageWho::RUSAGE_SELF).0 - before
    };
    (0..runs).map(once).fold(f64::INFINITY, f64::min)
}

/// The cost of a command, or `None` if it fails. The system keeps only the largest memory of all
/// children, so each run is watched by a new copy of this program.
pub fn process(runs: usize, folder: &Path, program: &str, arguments: &str) -> Option<Cost> {
    let once = |_| {
        let mut watcher = Command::new(std::env::current_exe().ok()?);
        let output = watcher
            .args(["--watch", program])
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .output()
            .ok()?;
        let numbers: Vec<f64> = String::from_utf8_lossy(&output.stdout)
            .split_whitespace()
            .filter_map(|word| word.parse().ok())
            .collect();
        <[f64; 3]>::try_from(numbers).ok().map(|[cpu, wall, bytes]| Cost { cpu, wall, bytes })
    };
    let costs: Vec<Cost> = (0..runs).map(once).collect::<Option<_>>()?;
    costs.into_iter().reduce(|a, b| Cost {
        cpu: a.cpu.min(b.cpu),
        wall: a.wall.min(b.wall),
        bytes: a.bytes.max(b.bytes),
    })
}

/// Runs a command, and prints its cost if it succeeds.
pub fn watch(program: &str, arguments: &[String]) {
    let started = Instant::now();
    if Command::new(program)
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
    {
        let (cpu, bytes) = usage(UsageWho::RUSAGE_CHILDREN);
        println!("{cpu} {} {bytes}", started.elapsed().as_secs_f64());
    }
}

/// One core's greatest rate of `f32` operations, from independent fused multiply-adds.
pub fn peak_flops() -> f64 {
    use fearless_simd::{Level, dispatch, prelude::*};

    #[inline(always)]
    fn chains<S: Simd>(simd: S, rounds: usize) -> usize {
        let factor = S::f32s::splat(simd, std::hint::black_box(0.999));
        let mut sums = [factor; 12];
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum += index as f32;
        }
        for _ in 0..rounds {
            for sum in &mut sums {
                *sum = sum.mul_add(factor, factor);
            }
        }
        std::hint::black_box(sums).len() * S::f32s::LEN * 2 * rounds
    }
    let mut operations = 0;
    let seconds = cpu(3, || operations = dispatch!(Level::new(), simd => chains(simd, 50_000_000)));
    operations as f64 / seconds
}
