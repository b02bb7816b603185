//! The tests of the library and the program, as one binary so that they link once.
//!
//! A test that needs another program is `#[ignore]`d, and `.ci/run` runs it. If its name begins with `slow_`,
//! `.ci/release` does instead.

mod beams;
mod blur;
mod catalogs;
mod clouds;
mod command_line;
mod compare;
mod delivery;
mod dump;
mod dump_files;
mod exposure;
mod extremes;
mod fidelity;
mod files;
mod films;
mod geometry;
mod gpu;
mod gpu_failures;
mod grade;
mod inputs;
mod instructions;
mod jets;
mod jobs;
mod known_misses;
mod lens;
mod library;
mod light;
mod lost_work;
mod luts;
mod manual;
mod moves;
mod objects;
mod overrides;
mod panoramas;
mod physics;
mod pitfalls;
mod polarized;
#[cfg(unix)]
mod preview;
mod radio;
mod rays;
mod saving;
mod shaders;
mod shots;
mod small;
mod source;
mod stars;
mod support;
mod textures;
mod turning;
mod volumes;
