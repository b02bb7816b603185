//! The `kerr-render` program.

fn main() -> std::process::ExitCode {
    kerr_render::cli::run(std::env::args_os().collect()).into()
}
