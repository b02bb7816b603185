//! Writes a telescope's image as a FITS file (FITS Standard 4.0): one primary array of janskys per pixel, with world
//! coordinates (Calabretta and Greisen 2002). A polarized image is a cube, with axes of frequency and Stokes parameter.

use std::io::{self, Write};

use percent_encoding::{CONTROLS, utf8_percent_encode};

use crate::matter::{Gaussian, HotSpot, Model, PowerLaw};
use crate::output::radio::require_radio;
use crate::render::{Picture, Radio};

/// The header and the data are each padded to a multiple of this many bytes.
const BLOCK_BYTES: usize = 2880;
/// The characters in one card, which is a line of the header.
const CARD_WIDTH: usize = 80;
/// The most characters between the quotes of one card.
const TEXT_WIDTH: usize = 68;

/// The value of a header's card.
enum Value {
    True,
    Integer(i64),
    Float(f64),
    /// Printable ASCII.
    Text(String),
}

/// A keyword, its value and its comment.
type Key = (&'static str, Value, &'static str);

/// One card in fixed format: the value is right-aligned to column 30, or a text starts at column 11. A comment is cut
/// off at the card's end. A text that is too long goes on in `CONTINUE` cards (section 4.2.1.2 of the standard).
fn card(keyword: &str, value: &Value, comment: &str) -> String {
    if let Value::Text(text) = value
        && quoted_length(text) > TEXT_WIDTH
    {
        let fits = |&end: &usize| quoted_length(&text[..end]) < TEXT_WIDTH;
        let (first, rest) = text.split_at((0..text.len()).rfind(fits).unwrap_or_default());
        let next = card("CONTINUE", &Value::Text(rest.into()), comment).replacen('=', " ", 1);
        return card(keyword, &Value::Text(format!("{first}&")), "") + &next;
    }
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

/// The characters that a text takes between its quotes, where an apostrophe is doubled.
fn quoted_length(text: &str) -> usize {
    text.len() + text.matches('\'').count()
}

/// The header of an array of `f32` with this shape, fastest axis first: the mandatory cards, and then `keys`.
fn header(shape: &[usize], keys: &[Key]) -> String {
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

/// The name of the source's model, and its parameters. Lengths are in GM/c².
fn model_keys(radio: &Radio) -> Vec<Key> {
    use Value::{Float, Text};

    let model = |name: &str| ("MODEL", Text(name.into()), "of the source");
    let lower_case = |choice: &dyn std::fmt::Debug| Text(format!("{choice:?}").to_lowercase());
    let matter = &radio.scene.look.matter;
    if let Some(disk) = &matter.thermal {
        return vec![
            model("thin-disk"),
            ("MDOT", Float(disk.accretion_rate), "accretion rate, in Eddington's"),
            ("RIN", Float(disk.edges.inner), "[GM/c2] inner radius"),
            ("ROUT", Float(disk.edges.outer), "[GM/c2] outer radius"),
            ("HARDEN", Float(disk.hardening), "spectral hardening factor"),
            ("LIMB", lower_case(&disk.limb), "law of limb darkening"),
        ];
    }
    let size = |radius: f64| ("RADIUS", Float(radius), "[GM/c2] standard deviation of the density");
    let shape = |radius: f64, flattening: f64, rotation: f64| {
        [size(radius), ("FLATTEN", Float(flattening), ""), ("ROTATE", Float(rotation), "")]
    };
    let power_law = |light: &PowerLaw| {
        [
            ("EMISS", Float(light.emissivity), "[erg/s/cm3/Hz/sr] emissivity at REFFREQ"),
            ("ABSORB", Float(light.absorption), "absorption over emissivity at REFFREQ, in cgs"),
            ("SPECIDX", Float(light.spectral_index), "spectral index"),
            ("REFFREQ", Float(light.reference_frequency), "[Hz]"),
        ]
    };
    let mut keys = Vec::new();
    match matter.plasma.as_ref().map(|plasma| &plasma.model) {
        None => {}
        Some(&Model::Gaussian(Gaussian { ref light, radius, flattening, rotation })) => {
            keys.push(model("gaussian"));
            keys.extend(shape(radius, flattening, rotation).into_iter().chain(power_law(light)));
        }
        Some(Model::HotSpot(HotSpot { light, orbit, radius, field })) => {
            keys.extend([model("hot-spot"), ("ORBIT", Float(*orbit), "[GM/c2]"), size(*radius)]);
            keys.extend(power_law(light));
            keys.extend(field.map(|field| ("BFIELD", lower_case(&field), "magnetic geometry")));
        }
        Some(Model::Riaf(flow)) => {
            keys.push(model("riaf"));
            keys.extend(shape(flow.radius, flow.flattening, flow.rotation));
            keys.extend([
                ("DENSITY", Float(flow.density), "[/cm3] of electrons at r = 1"),
                ("DENSIDX", Float(flow.density_index), "density index"),
                ("TEMP", Float(flow.temperature), "[K] of electrons at r = 1"),
                ("TEMPIDX", Float(flow.temperature_index), "temperature index"),
                ("BETA", Float(flow.beta), "plasma beta"),
                ("BFIELD", lower_case(&flow.field), "magnetic geometry"),
            ]);
        }
        Some(Model::Snapshot(snapshot)) => {
            // A header is ASCII, so any other character of the file's name is encoded as in a URL.
            let name = snapshot.file.file_name().unwrap_or_default().to_string_lossy();
            keys.extend([
                model("snapshot"),
                ("DUMP", Text(utf8_percent_encode(&name, CONTROLS).to_string()), ""),
                ("RLOW", Float(snapshot.heating.low), "Ti/Te at low plasma beta"),
                ("RHIGH", Float(snapshot.heating.high), "Ti/Te at high plasma beta"),
                ("SIGMACUT", Float(snapshot.sigma_cut), "greatest magnetization of the gas"),
            ]);
            let mass_unit = |grams| ("MUNIT", Float(grams), "[g] the simulation's unit of mass");
            keys.extend(radio.mass_unit.map(mass_unit));
        }
    }
    keys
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
        ("MJD", Float(radio.mjd()), "[d] the time, with 0 at 51544"),
        ("SIMTIME", Float(radio.time), "[GM/c3] the time"),
        ("MASS", Float(band.mass), "[solMass]"),
        ("DISTANCE", Float(band.distance), "[pc]"),
        ("SPIN", Float(camera.hole().spin()), "a/M, about the axis"),
        ("INCL", Float(camera.placement().theta.0), "[deg] from the axis to the observer"),
        ("AZIMUTH", Float(radio.scene.look.azimuth.0), "[deg] of the observer"),
        ("POSANGLE", Float(camera.placement().turn.roll.0), "[deg] of the axis, east of north"),
        ("ORIGIN", text("kerr-render"), env!("CARGO_PKG_VERSION")),
    ];
    keys.extend(source.name.as_deref().map(|name| ("OBJECT", text(name), "")));
    keys.extend(model_keys(radio));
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
