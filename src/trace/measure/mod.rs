//! Rays that are traced for measurements and figures, and not for a picture. Nothing here is shaded.
//!
//! | module | gives |
//! | --- | --- |
//! | [`fan`] | where many rays cross the equatorial plane, and where they end, at full precision |
//! | [`path`](mod@path) | the points along one ray |
//! | [`shadow`](mod@shadow) | the outline of the black hole's shadow |

pub(super) mod fan;
pub(super) mod path;
pub(super) mod shadow;
