//! The `kerr-render` program: a thin layer of arguments and messages over the library.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run()
}
