//! The benchmark. It measures each figure of `docs/performance.md`, as a row with a name such as `scenes/skim`.
//!
//!     cargo bench                                    every row
//!     cargo bench -- --list                          their names
//!     cargo bench -- tracing scenes/skim             one section and one row
//!     cargo bench -- scenes/skim --against c54e7a1   a row, beside the program of any commit

#[cfg(unix)]
mod bench;
#[cfg(unix)]
mod commit;
#[cfg(unix)]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/dump.rs"]
mod dump;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod rows;

/// Runs the rows of the benchmark.
#[derive(clap::Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// The rows or the sections to run; all of them by default
    names: Vec<String>,
    /// Print the rows' names, and run nothing
    #[arg(long)]
    list: bool,
    /// Build this commit, and compare each row with it
    #[arg(long, value_name = "COMMIT")]
    against: Option<String>,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[cfg(unix)]
fn main() -> Result<(), String> {
    if measure::serve_as_watcher() {
        return Ok(());
    }
    let Arguments { names, list, against, .. } = clap::Parser::parse();
    let mut rows = rows::all();
    if let Some(name) = names.iter().find(|name| !rows.iter().any(|row| row.is_named(name))) {
        return Err(format!("there is no row or section {name}; --list prints their names"));
    }
    rows.retain(|row| names.is_empty() || names.iter().any(|name| row.is_named(name)));
    if list {
        rows.iter().for_each(|row| println!("{}", row.name));
        return Ok(());
    }
    let commit = against.as_deref().map(commit::Commit::build).transpose()?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool yet");
    let bench = bench::Bench::new(commit);
    rows.iter().for_each(|row| bench.run(row));
    Ok(())
}

#[cfg(not(unix))]
fn main() {
    let _: Arguments = clap::Parser::parse();
    println!("The benchmark reads CPU times as Unix reports them, and GYOTO runs only there.");
}
