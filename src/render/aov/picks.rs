//! Which layers of a picture are wanted.

use std::fmt;
use std::str::FromStr;

/// One of the things that a picture can be taken apart into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// How much of the sky is hidden.
    Alpha,
    /// The light of the disk, the jets and any plasma.
    Disk,
    /// That of the panorama.
    Sky,
    /// That of the stars on it.
    Stars,
    /// That of planets and the stars that are objects.
    Objects,
    /// What the glare adds to those, and takes from them.
    Glare,
    /// How much of the sky is in sight.
    SkyMatte,
    /// How much of any objects is.
    ObjectMatte,
    /// How far each pixel moves in a frame.
    Motion,
    /// The [fate](crate::trace::Fate) of each pixel's ray.
    Rays,
}

/// In the order of [`Layer`].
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

/// A set of layers.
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

    /// Whether it has this one.
    pub fn has(self, layer: Layer) -> bool {
        self.0 >> layer as u16 & 1 == 1
    }

    /// Whether any is made from the [passes](crate::shade::Passes).
    pub(crate) fn needs_passes(self) -> bool {
        self.0.trailing_zeros() < Layer::Motion as u32
    }
}

impl FromStr for Picks {
    type Err = String;

    /// Their names or "all", with commas between them.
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
