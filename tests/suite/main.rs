//! The tests of the library and the program, as one binary so that they link once.

mod blur;
mod catalogs;
mod clouds;
mod command_line;
mod exposure;
mod extremes;
mod fidelity;
mod files;
mod films;
mod geometry;
mod gpu;
mod grade;
mod inputs;
mod instructions;
mod jets;
mod jobs;
mod lens;
mod library;
mod light;
mod manual;
mod panoramas;
mod physics;
mod pitfalls;
#[cfg(unix)]
mod preview;
mod radio;
mod rays;
mod small;
mod source;
mod stars;
mod support;
mod textures;
mod turning;
mod volumes;
