//! The keys of `[sky]` and `[stars]` in a scene's TOML file: the background, as a panorama and as point stars.
//!
//! `table!` makes a struct of lines `key: Type = default`. Angles are in degrees, and `phi` is the camera's azimuth.
//! The *disk* is the accretion disk, and a *plasma* is matter that is rendered in physical units. The *bright* catalog
//! is the Bright Star Catalogue.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shade::{AngleUnit, Catalog, Coordinates, Frame, SkyTexture};

table! {
    Sky {
        /// An equirectangular [image file](#textures), or a built-in panorama. Its center is behind the
        /// hole as seen from `phi = 0`. By default it is `"milky-way"`, or `"none"` behind a plasma.
        texture: Option<SkyTexture> = None,
        /// A multiplier of the panorama's light. By default it is 0.125 for the Milky Way, and otherwise 1, at which a
        /// white texel is as bright as the disk's hottest ring.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: Option<f64> = None,
        /// Moves the panorama's center to the right.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// Moves the panorama's center up, after `yaw`.
        #[schemars(range(min = -1e9, max = 1e9))]
        pitch: f64 = 0.0,
        /// Turns the sky clockwise about the panorama's center, after `pitch`.
        #[schemars(range(min = -1e9, max = 1e9))]
        roll: f64 = 0.0,
        /// The panorama's celestial coordinate system, which says where stars belong on it.
        frame: Frame = Frame::Galactic,
    }
}

table! {
    Stars {
        /// A [star catalog file](#star-catalogs), or a built-in catalog. By default it is `"bright"` on the Milky Way,
        /// and `"none"` on any other panorama.
        catalog: Option<Catalog> = None,
        /// The name of the catalog's column of right ascension, or of another longitude. By default each column is
        /// recognized by its name.
        #[schemars(length(max = 1000))]
        ra_column: Option<String> = None,
        /// The name of the catalog's column of declination, or of another latitude.
        #[schemars(length(max = 1000))]
        dec_column: Option<String> = None,
        /// The name of the catalog's column of apparent magnitude. It is taken as V, unless its name is that of another
        /// band.
        #[schemars(length(max = 1000))]
        magnitude_column: Option<String> = None,
        /// The name of the catalog's column of color index. It is taken as B−V, unless its name is that of BP−RP.
        #[schemars(length(max = 1000))]
        color_column: Option<String> = None,
        /// The unit of the catalog's right ascension or longitude. It is needed if the file leaves the unit in doubt.
        ra_unit: Option<AngleUnit> = None,
        /// The coordinate system of the catalog's positions. By default it is the one that the columns' names or the
        /// file's comments give, and otherwise J2000.
        coordinates: Option<Coordinates> = None,
        /// How many random faint stars to add, whose density follows the Milky Way. By default there are 2,000,000 with
        /// the bright catalog, and none with any other.
        #[schemars(range(min = 0, max = 2e9))]
        faint: Option<u32> = None,
        /// The random seed of the faint stars.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// A multiplier of the light of all stars. At 1, a star of magnitude 0 gives as much light as 2 × 10⁻⁵
        /// steradians of white panorama.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
    }
}
