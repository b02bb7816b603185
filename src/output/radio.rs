//! The check that the FITS writer and the SVG figure share: both show a flux in janskys, which not every picture has.

use std::io;

use crate::render::{Picture, Radio};

/// Returns the picture as a radio telescope's image in janskys, or an error that tells the user which scenes have one.
pub fn require_radio(picture: &Picture) -> io::Result<&Radio> {
    picture.radio.as_ref().ok_or_else(|| {
        io::Error::other("only an intensity that a distant camera sees has a flux in janskys")
    })
}
