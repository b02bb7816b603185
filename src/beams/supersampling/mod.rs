//! Adaptive supersampling: finds where the ray map is discontinuous between primary rays, and traces more rays there.
//!
//! [`discontinuity`] compares what two rays have hit, and [`impact_parameters`] finds features so thin that both rays
//! may have missed them. [`cells`] applies those tests to neighboring pixels, and refines the squares between them as a
//! quadtree. [`scans`] lays lines across each leaf, and bisects them. The method and its thresholds are this project's
//! own.

pub(super) mod cells;
pub(super) mod discontinuity;
pub(super) mod impact_parameters;
pub(super) mod scans;
