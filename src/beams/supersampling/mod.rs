//! Adaptive supersampling: finds where the ray map is discontinuous between primary rays, and traces more rays there.
//!
//! The *ray map* takes a point of the image to what its ray hits, and the *primary* rays sample it once in each pixel.
//! [`discontinuity`] compares what two rays have hit, and [`impact_parameters`] finds features so thin that both rays
//! may have missed them. [`cells`] applies those tests to neighboring pixels, and refines the squares between them as a
//! quadtree. [`scans`] lays lines of rays across each leaf, and finds where an edge crosses each line by bisection.
//! The method and its thresholds are this project's own.

pub(super) mod cells;
pub(super) mod discontinuity;
pub(super) mod impact_parameters;
pub(super) mod scans;
