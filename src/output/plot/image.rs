//! The figure of a radio image as astronomers publish it: in false color on the sky's axes, with east to the left, and
//! with a color bar, a scale bar and polarization ticks. Layout is in the figure's units, of which it has 1600 × 900.

use std::io;

use super::figure::{Figure, INK, PAPER, Panel, Style, label, si_prefixed, ticks};
use crate::output::radio::require_radio;
use crate::raster::{Raster, Size};
use crate::render::{Picture, Radio, Totals};

/// The space for the image: its left, its top, and its greatest width and height.
const IMAGE_RECT: [f64; 4] = [150.0, 90.0, 900.0, 700.0];
/// The least distance between polarization ticks, in figure units.
const TICK_SPACING: f64 = 24.0;
/// No polarization tick is drawn where the intensity is under this fraction of its peak.
const MIN_TICK_INTENSITY: f64 = 0.08;
const ARCSECONDS_PER_RADIAN: f64 = 206_264.806;

/// Returns the SVG figure of a picture, which is a crop (`region`) of the camera's whole image (`frame`). It fails
/// unless the picture has a [radio image](Picture::radio), whose `flux` is in janskys per pixel, and whose `pixel` is a
/// width in radians. Its `band` has the telescope's frequency, and the `angular_scale`: the radians in one
/// gravitational radius.
pub fn image(picture: &Picture) -> io::Result<String> {
    let (radio, Picture { region, frame, .. }) = (require_radio(picture)?, picture);
    let Size { width, height } = region.size;
    // The axes' unit of angle, such as μas, suits half the image's longer side. `pixel_angle` is in that unit.
    let (unit, unit_name) =
        si_prefixed(radio.pixel * ARCSECONDS_PER_RADIAN * width.max(height) as f64 / 2.0, "as");
    let (pixel_angle, [center_col, center_row]) =
        (radio.pixel * ARCSECONDS_PER_RADIAN / unit, frame.center());
    let units_per_pixel = (IMAGE_RECT[2] / width as f64).min(IMAGE_RECT[3] / height as f64);
    // The angles from the frame's center to the image's two edges. They fall as the pixel index rises.
    let edge_angles = |center: f64, first: usize, count: usize| {
        [first, first + count].map(|edge| (center + 0.5 - edge as f64) * pixel_angle)
    };
    let [north, south] = edge_angles(center_row, region.top, height);
    let rect = [
        IMAGE_RECT[0] + (IMAGE_RECT[2] - units_per_pixel * width as f64) / 2.0,
        IMAGE_RECT[1],
        units_per_pixel * width as f64,
        units_per_pixel * height as f64,
    ];
    let panel = Panel { rect, x: edge_angles(center_col, region.left, width), y: [south, north] };

    let (frequency_unit, frequency_unit_name) = si_prefixed(radio.band.frequency, "Hz");
    let name = radio.scene.source.name.as_deref().unwrap_or("A black hole");
    let mut figure = Figure::new(&format!(
        "{name} at {} {frequency_unit_name}",
        three_digits(radio.band.frequency / frequency_unit)
    ));
    let peak = f64::from(radio.flux.values().iter().copied().fold(f32::MIN_POSITIVE, f32::max));
    let pixelated = units_per_pixel > 3.0;
    figure.add_image(
        &panel,
        &false_color_png(
            region.size,
            radio.flux.values().iter().map(|&flux| f64::from(flux) / peak),
        )?,
        pixelated,
    );
    let max_degree = radio
        .polarization
        .as_ref()
        .map(|[q, u, _]| draw_polarization_ticks(&mut figure, &panel, [&radio.flux, q, u], peak));
    draw_scale_bar(&mut figure, &panel, units_per_pixel * radio.band.angular_scale() / radio.pixel);
    figure.axes(&panel, &format!("east ({unit_name})"), &format!("north ({unit_name})"));

    let (flux_unit, flux_unit_name) = si_prefixed(peak / (pixel_angle * pixel_angle), "Jy");
    let bar = Panel {
        rect: [rect[0] + rect[2] + 110.0, IMAGE_RECT[1], 30.0, rect[3].max(IMAGE_RECT[3] / 2.0)],
        x: [0.0, 1.0],
        y: [0.0, peak / (pixel_angle * pixel_angle) / flux_unit],
    };
    let pixelated = false;
    figure.add_image(
        &bar,
        &false_color_png(
            Size { width: 1, height: 256 },
            (0..=255).rev().map(|level| f64::from(level) / 255.0),
        )?,
        pixelated,
    );
    figure.axes(&bar, "", &format!("intensity ({flux_unit_name}/{unit_name}²)"));
    for (line, text) in (0..).zip(caption_lines(radio, max_degree)) {
        figure.add_text(
            label([bar.rect[0] + 70.0, IMAGE_RECT[1] + 22.0 + 38.0 * f64::from(line)], 23, &text)
                .set("text-anchor", "start"),
        );
    }
    Ok(figure.finish())
}

/// Encodes levels from 0 to 1, given row by row, as a PNG file with the Inferno colormap.
fn false_color_png(size: Size, levels: impl Iterator<Item = f64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.width as u32, size.height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter(
        (0..256).flat_map(|level| colorous::INFERNO.eval_rational(level, 256).into_array()),
    ));
    encoder
        .write_header()?
        .write_image_data(&Vec::from_iter(levels.map(|level| (level * 255.0).round() as u8)))?;
    Ok(bytes)
}

/// Draws the polarization ticks, given the images of Stokes I, Q and U and the peak of I. Each tick stands for a square
/// block of pixels. It lies along the electric vector, and its length is proportional to the degree of linear
/// polarization. Returns the degree of the longest tick.
fn draw_polarization_ticks(
    figure: &mut Figure,
    panel: &Panel,
    planes: [&Raster<f32>; 3],
    peak: f64,
) -> f64 {
    let (Size { width, height }, [left, top, panel_width, _]) = (planes[0].size(), panel.rect);
    let units_per_pixel = panel_width / width as f64;
    let side = (TICK_SPACING / units_per_pixel).ceil() as usize;
    // The grid of whole blocks is centered on the image.
    let block_starts =
        |count: usize| (0..count / side).map(move |block| block * side + count % side / 2);
    let tick_of_block = |(col, row): (usize, usize)| {
        let sum = |plane: &Raster<f32>| {
            (row..row + side)
                .flat_map(|row| &plane.row(row)[col..col + side])
                .map(|&flux| f64::from(flux))
                .sum::<f64>()
        };
        let [i, q, u] = planes.map(sum);
        let middle = [
            left + (col as f64 + side as f64 / 2.0) * units_per_pixel,
            top + (row as f64 + side as f64 / 2.0) * units_per_pixel,
        ];
        // `Totals` holds summed Stokes parameters. `linear` gives the degree of linear polarization, and its angle in
        // degrees east of north.
        (i > MIN_TICK_INTENSITY * peak * (side * side) as f64)
            .then(|| (middle, Totals { stokes: [i, q, u, 0.0], ..Totals::default() }.linear()))
    };
    let tick_data = Vec::from_iter(
        block_starts(height)
            .flat_map(|row| block_starts(width).map(move |col| (col, row)))
            .filter_map(tick_of_block),
    );
    let max_degree =
        tick_data.iter().map(|(_, (degree, _))| *degree).fold(f64::MIN_POSITIVE, f64::max);
    for ([x, y], (degree, angle)) in tick_data {
        let ((east, north), half_length) = (
            angle.to_radians().sin_cos(),
            0.5 * side as f64 * units_per_pixel * degree / max_degree,
        );
        let ends = [-half_length, half_length].map(|along| [x - along * east, y - along * north]);
        figure.stroke(&ends, Style::line(INK, 4.0));
        figure.stroke(&ends, Style::line(PAPER, 2.0));
    }
    max_degree
}

/// Draws a scale bar whose length is a round number of M (gravitational radii), given the figure units in one M.
fn draw_scale_bar(
    figure: &mut Figure,
    &Panel { rect: [left, top, width, height], .. }: &Panel,
    units_per_m: f64,
) {
    if let Some((length, number)) = ticks([0.0, width / units_per_m]).nth(1) {
        let [x, y] = [left + 30.0, top + height - 30.0];
        figure.stroke(&[[x, y], [x + length * units_per_m, y]], Style::line(PAPER, 4.0));
        figure.add_text(
            label([x + length * units_per_m / 2.0, y - 12.0], 22, &format!("{number} M"))
                .set("fill", PAPER),
        );
    }
}

/// The lines of text beside the color bar. `max_degree` is the degree of polarization of the longest tick, if any.
fn caption_lines(radio: &Radio, max_degree: Option<f64>) -> Vec<String> {
    let totals @ Totals { stokes: [i, _, _, v], .. } =
        Totals { stokes: radio.total_stokes(), ..Totals::default() };
    let ((degree, angle), (unit, unit_name), camera) =
        (totals.linear(), si_prefixed(i, "Jy"), &radio.scene.optics.camera);
    let mut lines = vec![
        format!("spin {}", camera.hole().spin()),
        format!("inclination {}°", three_digits(camera.placement().theta.0)),
    ];
    // A scene may keep one lensed image alone. The beam is the telescope's point-spread function: its FWHM, in radians.
    lines.extend(radio.scene.subring.map(|order| format!("subring n = {order}")));
    lines.extend((radio.band.beam > 0.0).then(|| {
        format!("beam {} μas", three_digits(radio.band.beam * ARCSECONDS_PER_RADIAN * 1e6))
    }));
    lines.push(format!("flux {} {unit_name}", three_digits(i / unit)));
    if let Some(max_degree) = max_degree.filter(|_| i > 0.0) {
        lines.extend([
            format!("linear {:.1}% at {angle:.0}°", 100.0 * degree),
            format!("circular {:.2}%", 100.0 * v / i),
            format!("the longest tick is {:.0}%", 100.0 * max_degree),
        ]);
    }
    lines.into_iter().map(|line| line.replace('-', "−")).collect()
}

/// Rounds to three significant digits.
fn three_digits(number: f64) -> f64 {
    crate::kernel::math::round_to_digits(number, 3)
}
