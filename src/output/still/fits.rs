//! FITS images in janskys per pixel, with world coordinates (Calabretta and Greisen 2002).

use std::io::{self, Write};

use fitsio_pure::header::{Card, serialize_header};
use fitsio_pure::image::serialize_image_f32;
use fitsio_pure::primary::build_primary_header;
use fitsio_pure::value::Value::{self, Float};

use super::require_radio;
use crate::render::Picture;

/// North is up, and east is to the left.
pub fn write(picture: &Picture, mut file: impl Write) -> io::Result<()> {
    let radio = require_radio(picture)?;
    let Picture { frame, region, .. } = picture;
    let (band, source) = (radio.band, &radio.scene.source);
    let camera = &radio.scene.optics.camera;
    let [col, row] = frame.center();
    let pixel = radio.pixel.to_degrees();
    let text = |text: &str| Value::String(text.into());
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
    keys.extend(
        radio
            .scene
            .subring
            .map(|order| ("SUBRING", Value::Integer(order.into()), "the one image that it has")),
    );
    let mut shape = vec![region.size.width, region.size.height];
    if radio.polarization.is_some() {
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

    let mut cards = build_primary_header(-32, &shape).map_err(io::Error::other)?;
    cards.extend(keys.into_iter().map(|(name, value, comment)| Card {
        keyword: std::array::from_fn(|index| name.as_bytes().get(index).copied().unwrap_or(b' ')),
        value: Some(value),
        comment: (!comment.is_empty()).then(|| comment.into()),
    }));
    file.write_all(&serialize_header(&cards).map_err(io::Error::other)?)?;
    // FITS counts rows from the bottom.
    let rows: Vec<_> =
        radio.planes().flat_map(|plane| plane.values().rchunks(region.size.width)).collect();
    file.write_all(&serialize_image_f32(&rows.concat()))
}
