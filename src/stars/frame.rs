//! The celestial coordinate system of the sky's panorama, its background image. Stars are rotated into it, so that the
//! two line up.

use nalgebra::{Matrix3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The coordinates of a panorama.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Frame {
    /// Galactic longitude and latitude.
    Galactic,
    /// Right ascension and declination.
    Equatorial,
}

impl Frame {
    /// The rotation from J2000 equatorial axes to the panorama's, on which longitude 0, its center, is along −x.
    pub(super) fn panorama_from_j2000(self) -> Matrix3<f64> {
        let frame =
            if self == Self::Galactic { galactic_from_j2000() } else { Matrix3::identity() };
        Matrix3::from_diagonal(&Vector3::new(-1.0, -1.0, 1.0)) * frame
    }
}

/// The rotation from J2000 equatorial axes to galactic ones: the Hipparcos Catalogue (ESA 1997), volume 1, equation
/// 1.5.11.
#[rustfmt::skip]
pub(super) fn galactic_from_j2000() -> Matrix3<f64> {
    Matrix3::new(
        -0.054_875_560_4, -0.873_437_090_2, -0.483_835_015_5,
         0.494_109_427_9, -0.444_829_630_0,  0.746_982_244_5,
        -0.867_666_149_0, -0.198_076_373_4,  0.455_983_776_2,
    )
}
