//! Every figure of `docs/performance.md`, beside GYOTO and the first release, and in one run.
//!
//!     cargo bench                  all of it
//!     cargo bench -- tracing       only the sections that are named

#[cfg(unix)]
mod baseline;
#[cfg(unix)]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/dump.rs"]
mod dump;
#[cfg(unix)]
mod features;
#[cfg(unix)]
mod gpu;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod search;
#[cfg(unix)]
mod sections;
#[cfg(unix)]
mod tenfold;

#[cfg(unix)]
fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &arguments[..] {
        [flag, program, rest @ ..] if flag == "--watch" => {
            measure::watch(|| measure::run(program, rest))
        }
        [flag, program, rest @ ..] if let Some(frames) = flag.strip_prefix("--steer=") => {
            let frames = frames.parse().expect("a number of frames");
            measure::watch(|| measure::steer(program, rest, frames) == Some(true));
        }
        names => sections::run(names),
    }
}

#[cfg(not(unix))]
fn main() {
    println!("The benchmark reads CPU times as Unix reports them, and GYOTO runs only there.");
}
