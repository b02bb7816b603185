//! The selection of AOVs (arbitrary output variables, or "layers"), and its text form, as in `--layers disk,sky`.

use std::fmt;
use std::str::FromStr;

/// One AOV that can be rendered beside a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The foreground's opacity: the fraction of the sky that is hidden.
    Alpha,
    /// The light of the black hole's accretion disk, the jets and any plasma.
    Disk,
    /// The light of the sky's panorama.
    Sky,
    /// The light of the background stars.
    Stars,
    /// The light of objects: planets and nearby stars.
    Objects,
    /// The finished picture less the sum of the four layers of light: the lens's glare (bloom). It is negative where
    /// glare takes light away.
    Glare,
    /// The fraction of the pixel in which the sky is visible.
    SkyMatte,
    /// The fraction of the pixel in which an object is visible.
    ObjectMatte,
    /// Motion vectors, in pixels per frame.
    Motion,
    /// Where each pixel's ray ended: its [`Fate`](crate::trace::Fate).
    Rays,
}

/// The names that users write, in the order of [`Layer`].
const NAMES: [&str; 10] = [
    "alpha",
    "disk",
    "sky",
    "stars",
    "objects",
    "glare",
    "sky-matte",
    "object-matte",
    "motion",
    "rays",
];

/// A set of layers (AOVs), held as one bit for each [`Layer`].
///
/// ```
/// use kerr_render::render::{Layer, Picks};
///
/// let picks: Picks = "glare, Object_Matte".parse()?;
/// assert!(picks.has(Layer::ObjectMatte) && !picks.has(Layer::Rays));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picks(u16);

impl Picks {
    /// Every layer.
    pub const ALL: Self = Self((1 << NAMES.len()) - 1);

    /// Whether the set contains `layer`.
    pub fn has(self, layer: Layer) -> bool {
        self.0 >> layer as u16 & 1 == 1
    }

    /// Whether any picked layer is derived from the [light split by source](crate::shade::Passes), which the render
    /// must then accumulate. Those are all the layers that are declared before [`Layer::Motion`].
    pub(in crate::render) fn needs_passes(self) -> bool {
        self.0.trailing_zeros() < Layer::Motion as u32
    }
}

impl FromStr for Picks {
    type Err = String;

    /// Parses a comma-separated list of names, or "all". Letter case is ignored, and `_` may stand for `-`.
    fn from_str(list: &str) -> Result<Self, String> {
        let bits = |written: &str| match written.trim().to_lowercase().replace('_', "-").as_str() {
            "all" => Some(Self::ALL.0),
            name => NAMES.iter().position(|known| *known == name).map(|index| 1 << index),
        };
        let unknown = |written: &str| {
            format!("{:?} is unknown; the layers are {}", written.trim(), NAMES.join(", "))
        };
        let add =
            |picks: u16, written: &str| Ok(picks | bits(written).ok_or_else(|| unknown(written))?);
        list.split(',').try_fold(0, add).map(Self)
    }
}

impl fmt::Display for Picks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = NAMES.iter().enumerate().filter(|(index, _)| self.0 >> index & 1 == 1);
        formatter.write_str(&Vec::from_iter(names.map(|(_, name)| *name)).join(","))
    }
}
