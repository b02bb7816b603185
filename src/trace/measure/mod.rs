//! Rays that are traced for measurements and figures, and not for a picture. Nothing here fills a ray map for shading.
//!
//! | module | gives |
//! | --- | --- |
//! | [`fan`] | the plane crossings and the ends of many rays, at full precision |
//! | [`path`](mod@path) | the points along one ray |
//! | [`shadow`](mod@shadow) | the outline of the shadow |

pub(super) mod fan;
pub(super) mod path;
pub(super) mod shadow;
