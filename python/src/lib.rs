//! The compiled part of the Python package. It carries values between Python and the library, and has no physics and no
//! scene rule of its own. `kerr_render/` gives it its manners, and `kerr_render/_native.pyi` its types.

mod device;
mod encode;
mod errors;
mod files;
mod film;
mod hole;
mod picture;
mod rays;
mod scene;
mod stage;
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
        encode::{catalog_file, dump_file, texture_file},
        film::Film,
        hole::Hole,
        picture::Picture,
        rays::Fan,
        scene::Draft,
        stage::{Ordered, Stage, Store},
        work::set_threads,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const USUAL_TOLERANCE: f64 = kerr_render::trace::Optics::USUAL_TOLERANCE;
    #[pymodule_export]
    const BATCH: usize = super::rays::BATCH;
    #[pymodule_export]
    const PASSAGE: [&str; 6] = super::rays::PASSAGE;
    #[pymodule_export]
    const ENDING: [&str; 5] = super::rays::ENDING;

    #[pyfunction]
    fn built_in() -> Vec<(&'static str, &'static str)> {
        BUILT_IN.iter().map(|scene| (scene.name, scene.summary())).collect()
    }

    #[pyfunction]
    fn instructions() -> PyResult<&'static str> {
        InstructionSet::asked().map(InstructionSet::name).map_err(PyValueError::new_err)
    }

    #[pyfunction]
    fn command(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| kerr_render::cli::run(words))
    }
}
