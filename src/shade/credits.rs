//! Credits for the third-party data that is compiled in. `CREDITS.md` says how each set was changed.

use crate::look::{Catalog, Look, SkyTexture};

const MILKY_WAY: &str = "Milky Way: NASA/Goddard Space Flight Center Scientific Visualization Studio. \
    Gaia DR2: ESA/Gaia/DPAC. Public domain, https://svs.gsfc.nasa.gov/4851";
const BRIGHT_STARS: &str = "Stars: the Bright Star Catalogue, 5th revised edition \
    (Hoffleit and Warren 1991), https://cdsarc.cds.unistra.fr/viz-bin/cat/V/50";
const CIE_OBSERVER: &str = "Colors: the CIE 1931 observer, https://doi.org/10.25039/CIE.DS.xvudnb9b, \
    under CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/";

/// The credit for each set of data that is compiled in.
pub const CREDITS: [&str; 3] = [MILKY_WAY, BRIGHT_STARS, CIE_OBSERVER];

/// The credits for the data that a picture with these shading settings shows. The procedural faint stars, of which
/// `stars.faint` is the count, take their density from the Milky Way's panorama, and so are a use of it. The CIE
/// observer (the color matching functions) is only used to compute colors, and is left out.
pub fn credits(look: &Look) -> Vec<&'static str> {
    let is_used = [
        look.sky.texture == SkyTexture::MilkyWay || look.stars.faint > 0,
        look.stars.catalog == Catalog::Bright,
    ];
    [MILKY_WAY, BRIGHT_STARS]
        .into_iter()
        .zip(is_used)
        .filter_map(|(credit, is_used)| is_used.then_some(credit))
        .collect()
}
