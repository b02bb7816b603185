//! `kerr_render._native`, the compiled part of the Python package.
//!
//! It carries values between Python and the library, and has no physics and no rules for scenes of its own. The Python
//! in `kerr_render/` is the public interface, with its docstrings and its checks of arguments. The stub
//! `kerr_render/_native.pyi` must be kept in step with the names here.

mod checked;
mod device;
mod draft;
mod encode;
mod errors;
mod files;
mod frames;
mod hole;
mod picture;
mod rays;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use kerr_render::InstructionSet;
    use kerr_render::scene::BUILT_IN;
    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        checked::{AssetCache, CheckedScene, OutputPlan},
        draft::Draft,
        encode::{encode_catalog, encode_dump, encode_texture},
        frames::FrameRenderer,
        hole::Hole,
        picture::Picture,
        rays::Fan,
        work::set_threads,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_TOLERANCE: f64 = kerr_render::trace::Optics::USUAL_TOLERANCE;
    #[pymodule_export]
    const BATCH_SIZE: usize = super::rays::BATCH_SIZE;
    #[pymodule_export]
    const CROSSING_ROWS: [&str; 6] = super::rays::CROSSING_ROWS;
    #[pymodule_export]
    const SKY_ROWS: [&str; 5] = super::rays::SKY_ROWS;

    /// The name and the summary of each built-in scene.
    #[pyfunction]
    fn built_in_scenes() -> Vec<(&'static str, &'static str)> {
        BUILT_IN.iter().map(|scene| (scene.name, scene.summary())).collect()
    }

    /// The name of the SIMD instruction set in use.
    #[pyfunction]
    fn instructions() -> PyResult<&'static str> {
        InstructionSet::asked().map(InstructionSet::name).map_err(PyValueError::new_err)
    }

    /// Runs the `kerr-render` command, whose name is the first of `args`, and returns its exit status.
    #[pyfunction]
    fn run_cli(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| kerr_render::cli::run(args))
    }
}
