//! The traits and structs through which the tracer and the shader see matter, whatever its kind.
//!
//! | file | holds |
//! | --- | --- |
//! | `kind` | what each kind of matter declares about itself |
//! | `context` | what a kind is told about the frame |
//! | `bounds` | where matter is, for the tracer and for the antialiasing of edges |
//! | `surface` | shading of hits on a surface |
//! | `medium`, `polarized` | sampling of participating media, without and with polarization |
//! | `radiance` | the premultiplied radiance that surfaces and media return |
//! | `ray_cone` | an estimate of a pixel's footprint inside a medium |

pub mod bounds;
pub mod context;
pub mod kind;
pub mod medium;
pub mod polarized;
pub mod radiance;
pub mod ray_cone;
pub mod surface;
