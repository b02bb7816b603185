//! Writes a telescope's image as a FITS file (FITS Standard 4.0): one primary array of janskys per pixel, with world
//! coordinates (Calabretta and Greisen 2002). A polarized image is a cube, with axes of frequency and Stokes parameter.

use std::io::{self, Write};

use crate::output::radio::require_radio;
use crate::render::Picture;

/// The header and the data are each padded to a multiple of this many bytes.
const BLOCK_BYTES: usize = 2880;
/// The characters in one card, which is a line of the header.
const CARD_WIDTH: usize = 80;

/// The value of a header's card.
enum Value {
    True,
    Integer(i64),
    Float(f64),
    /// Printable ASCII that fits in a card, as the scene file's validation ensures.
    Text(String),
}

/// One card in fixed format: the value is right-aligned to column 30, or a text starts at column 11. A comment is cut
/// off at the card's end.
fn card(keyword: &str, value: &Value, comment: &str) -> String {
    let value = match value {
        Value::True => format!("{:>20}", "T"),
        Value::Integer(number) => format!("{number:>20}"),
        Value::Float(number) => format!("{:>20}", format!("{number:?}").to_uppercase()),
        Value::Text(text) => format!("{:<20}", format!("'{:<8}'", text.replace('\'', "''"))),
    };
    let separator = if comment.is_empty() { "" } else { " / " };
    let card = format!("{keyword:<8}= {value}{separator}{comment}");
    format!("{card:<CARD_WIDTH$.CARD_WIDTH$}")
}

/// The header of an array of `f32` with this shape, fastest axis first: the mandatory cards, and then `keys`, each of
/// which is a keyword, a value and a comment.
fn header(shape: &[usize], keys: &[(&str, Value, &str)]) -> String {
    let mut header = card("SIMPLE", &Value::True, "conforms to the FITS standard");
    header += &card("BITPIX", &Value::Integer(-32), "32-bit floats");
    header += &card("NAXIS", &Value::Integer(shape.len() as i64), "");
    for (axis, &length) in (1..).zip(shape) {
        header += &card(&format!("NAXIS{axis}"), &Value::Integer(length as i64), "");
    }
    header.extend(keys.iter().map(|(keyword, value, comment)| card(keyword, value, comment)));
    header + "END"
}

/// Writes the header or the data, and fills its last block with `padding`.
fn write_blocks(file: &mut impl Write, mut bytes: Vec<u8>, padding: u8) -> io::Result<()> {
    bytes.resize(bytes.len().next_multiple_of(BLOCK_BYTES), padding);
    file.write_all(&bytes)
}

/// Writes a picture's intensity, and any polarization, with north up and east to the left. The picture is a crop
/// (`region`) of the camera's whole image (`frame`), which is centered on the black hole.
pub fn write(picture: &Picture, mut file: impl Write) -> io::Result<()> {
    use Value::Float;

    let radio = require_radio(picture)?;
    let Picture { frame, region, .. } = picture;
    // `radio` is the picture in janskys, and `source` names and locates the object on the sky. `band.beam` is the FWHM
    // of the telescope's point-spread function, and `radio.pixel` is a pixel's width, both in radians.
    let (band, source) = (radio.band, &radio.scene.source);
    let camera = &radio.scene.optics.camera;
    let [col, row] = frame.center();
    let pixel = radio.pixel.to_degrees();
    let text = |text: &str| Value::Text(text.into());
    let mut keys = vec![
        ("BUNIT", text("Jy/pixel"), "flux in each pixel"),
        ("CTYPE1", text("RA---SIN"), "east is to the left"),
        ("CTYPE2", text("DEC--SIN"), "north is up"),
        ("CUNIT1", text("deg"), ""),
        ("CUNIT2", text("deg"), ""),
        ("CDELT1", Float(-pixel), ""),
        ("CDELT2", Float(pixel), ""),
        ("CRPIX1", Float(col + 1.0 - region.left as f64), "the black hole"),
        ("CRPIX2", Float((region.top + region.size.height) as f64 - row), ""),
        ("CRVAL1", Float(source.right_ascension.0), ""),
        ("CRVAL2", Float(source.declination.0), ""),
        ("OBSRA", Float(source.right_ascension.0), "[deg]"),
        ("OBSDEC", Float(source.declination.0), "[deg]"),
        ("RADESYS", text("ICRS"), ""),
        ("RESTFRQ", Float(band.frequency), "[Hz] observed frequency"),
        ("FREQ", Float(band.frequency), "[Hz] the same, for eht-imaging"),
        ("MASS", Float(band.mass), "[solMass]"),
        ("DISTANCE", Float(band.distance), "[pc]"),
        ("SPIN", Float(camera.hole().spin()), "a/M, about the axis"),
        ("INCL", Float(camera.placement().theta.0), "[deg] from the axis to the observer"),
        ("POSANGLE", Float(camera.placement().turn.roll.0), "[deg] of the axis, east of north"),
        ("ORIGIN", text("kerr-render"), env!("CARGO_PKG_VERSION")),
    ];
    keys.extend(source.name.as_deref().map(|name| ("OBJECT", text(name), "")));
    keys.extend(
        radio.mass_unit.map(|grams| ("MUNIT", Float(grams), "[g] the simulation's unit of mass")),
    );
    // A scene may keep one lensed image alone: 0 is the direct one, and n the nth photon subring.
    keys.extend(
        radio
            .scene
            .subring
            .map(|order| ("SUBRING", Value::Integer(order.into()), "the one image that it has")),
    );
    let mut shape = vec![region.size.width, region.size.height];
    if radio.polarization.is_some() {
        // One frequency, and four Stokes parameters.
        shape.extend([1, 4]);
        keys.extend([
            ("CTYPE3", text("FREQ"), ""),
            ("CUNIT3", text("Hz"), ""),
            ("CRVAL3", Float(band.frequency), ""),
            ("CDELT3", Float(1.0), ""),
            ("CRPIX3", Float(1.0), ""),
            ("CTYPE4", text("STOKES"), "I, Q, U and V, with the signs of the IAU"),
            ("CRVAL4", Float(1.0), ""),
            ("CDELT4", Float(1.0), ""),
            ("CRPIX4", Float(1.0), ""),
        ]);
    }
    if band.beam > 0.0 {
        let beam = band.beam.to_degrees();
        keys.extend([
            ("BMAJ", Float(beam), "[deg] FWHM"),
            ("BMIN", Float(beam), "[deg] FWHM"),
            ("BPA", Float(0.0), "[deg]"),
        ]);
    }

    write_blocks(&mut file, header(&shape, &keys).into_bytes(), b' ')?;
    // There is one plane per Stokes parameter. FITS counts rows from the bottom.
    let rows = radio.planes().flat_map(|plane| plane.values().rchunks(region.size.width));
    write_blocks(&mut file, rows.flatten().flat_map(|value| value.to_be_bytes()).collect(), 0)
}
