//! The tests of the library and the program, as one binary so that they link once.

mod command_line;
mod extremes;
mod files;
mod films;
mod geometry;
mod inputs;
mod lens;
mod light;
mod manual;
mod physics;
mod pitfalls;
#[cfg(unix)]
mod preview;
mod rays;
mod source;
mod stars;
mod support;
mod volumes;
