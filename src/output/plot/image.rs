//! A telescope's image as astronomers print it: on the sky's axes, with a color bar, a scale and ticks of polarization.

use std::io;

use super::figure::{Figure, INK, PAPER, Panel, Style, label, si_prefixed, ticks};
use crate::output::radio::require_radio;
use crate::raster::{Raster, Size};
use crate::render::{Picture, Radio, Totals};

/// The room for the image: its left, its top, and its greatest width and height.
const IMAGE_RECT: [f64; 4] = [150.0, 90.0, 900.0, 700.0];
/// How far apart ticks of polarization are at the least, in the figure's units.
const TICK_SPACING: f64 = 24.0;
/// There are none where the light is under this part of its peak.
const MIN_TICK_INTENSITY: f64 = 0.08;
/// Those in a radian.
const ARCSECONDS_PER_RADIAN: f64 = 206_264.806;

/// The figure of a picture that has a [flux](Picture::radio).
pub fn image(picture: &Picture) -> io::Result<String> {
    let (radio, Picture { region, frame, .. }) = (require_radio(picture)?, picture);
    let Size { width, height } = region.size;
    let (unit, unit_name) =
        si_prefixed(radio.pixel * ARCSECONDS_PER_RADIAN * width.max(height) as f64 / 2.0, "as");
    let (pixel, [col, row]) = (radio.pixel * ARCSECONDS_PER_RADIAN / unit, frame.center());
    let zoom = (IMAGE_RECT[2] / width as f64).min(IMAGE_RECT[3] / height as f64);
    let offsets = |center: f64, first: usize, count: usize| {
        [first, first + count].map(|edge| (center + 0.5 - edge as f64) * pixel)
    };
    let [north, south] = offsets(row, region.top, height);
    let rect = [
        IMAGE_RECT[0] + (IMAGE_RECT[2] - zoom * width as f64) / 2.0,
        IMAGE_RECT[1],
        zoom * width as f64,
        zoom * height as f64,
    ];
    let panel = Panel { rect, x: offsets(col, region.left, width), y: [south, north] };

    let (hertz, hertz_name) = si_prefixed(radio.band.frequency, "Hz");
    let name = radio.scene.source.name.as_deref().unwrap_or("A black hole");
    let mut figure = Figure::new(&format!(
        "{name} at {} {hertz_name}",
        three_digits(radio.band.frequency / hertz)
    ));
    let peak = f64::from(radio.flux.values().iter().copied().fold(f32::MIN_POSITIVE, f32::max));
    figure.add_image(
        &panel,
        &false_color_png(
            region.size,
            radio.flux.values().iter().map(|&flux| f64::from(flux) / peak),
        )?,
        zoom > 3.0,
    );
    let longest = radio
        .polarization
        .as_ref()
        .map(|[q, u, _]| draw_polarization_ticks(&mut figure, &panel, [&radio.flux, q, u], peak));
    draw_scale_bar(&mut figure, &panel, zoom * radio.band.angular_scale() / radio.pixel);
    figure.axes(&panel, &format!("east ({unit_name})"), &format!("north ({unit_name})"));

    let (janskys, janskys_name) = si_prefixed(peak / (pixel * pixel), "Jy");
    let bar = Panel {
        rect: [rect[0] + rect[2] + 110.0, IMAGE_RECT[1], 30.0, rect[3].max(IMAGE_RECT[3] / 2.0)],
        x: [0.0, 1.0],
        y: [0.0, peak / (pixel * pixel) / janskys],
    };
    figure.add_image(
        &bar,
        &false_color_png(
            Size { width: 1, height: 256 },
            (0..=255).rev().map(|level| f64::from(level) / 255.0),
        )?,
        false,
    );
    figure.axes(&bar, "", &format!("intensity ({janskys_name}/{unit_name}²)"));
    for (line, text) in (0..).zip(caption_lines(radio, longest)) {
        figure.add_text(
            label([bar.rect[0] + 70.0, IMAGE_RECT[1] + 22.0 + 38.0 * f64::from(line)], 23, &text)
                .set("text-anchor", "start"),
        );
    }
    Ok(figure.finish())
}

/// A PNG file of levels from 0 to 1.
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

/// Draws the ticks of polarization. Each is along the electric vector of a block of pixels, and as long as that block is polarized. Returns the degree of
/// the longest.
fn draw_polarization_ticks(
    figure: &mut Figure,
    panel: &Panel,
    planes: [&Raster<f32>; 3],
    peak: f64,
) -> f64 {
    let (Size { width, height }, [left, top, across, _]) = (planes[0].size(), panel.rect);
    let zoom = across / width as f64;
    let side = (TICK_SPACING / zoom).ceil() as usize;
    let firsts = |count: usize| (0..count / side).map(move |block| block * side + count % side / 2);
    let block = |(col, row): (usize, usize)| {
        let sum = |plane: &Raster<f32>| {
            (row..row + side)
                .flat_map(|row| &plane.row(row)[col..col + side])
                .map(|&flux| f64::from(flux))
                .sum::<f64>()
        };
        let [i, q, u] = planes.map(sum);
        let middle = [
            left + (col as f64 + side as f64 / 2.0) * zoom,
            top + (row as f64 + side as f64 / 2.0) * zoom,
        ];
        (i > MIN_TICK_INTENSITY * peak * (side * side) as f64)
            .then(|| (middle, Totals { stokes: [i, q, u, 0.0], ..Totals::default() }.linear()))
    };
    let all = Vec::from_iter(
        firsts(height).flat_map(|row| firsts(width).map(move |col| (col, row))).filter_map(block),
    );
    let longest = all.iter().map(|(_, (degree, _))| *degree).fold(f64::MIN_POSITIVE, f64::max);
    for ([x, y], (degree, angle)) in all {
        let ((east, north), half) =
            (angle.to_radians().sin_cos(), 0.5 * side as f64 * zoom * degree / longest);
        let ends = [-half, half].map(|along| [x - along * east, y - along * north]);
        figure.stroke(&ends, Style::line(INK, 4.0));
        figure.stroke(&ends, Style::line(PAPER, 2.0));
    }
    longest
}

/// A bar of a round number of M, each of which is this long in the figure.
fn draw_scale_bar(
    figure: &mut Figure,
    &Panel { rect: [left, top, width, height], .. }: &Panel,
    per_m: f64,
) {
    if let Some((length, number)) = ticks([0.0, width / per_m]).nth(1) {
        let [x, y] = [left + 30.0, top + height - 30.0];
        figure.stroke(&[[x, y], [x + length * per_m, y]], Style::line(PAPER, 4.0));
        figure.add_text(
            label([x + length * per_m / 2.0, y - 12.0], 22, &format!("{number} M"))
                .set("fill", PAPER),
        );
    }
}

fn caption_lines(radio: &Radio, longest: Option<f64>) -> Vec<String> {
    let totals @ Totals { stokes: [i, _, _, v], .. } =
        Totals { stokes: radio.total_stokes(), ..Totals::default() };
    let ((degree, angle), (unit, name), camera) =
        (totals.linear(), si_prefixed(i, "Jy"), &radio.scene.optics.camera);
    let mut facts = vec![
        format!("spin {}", camera.hole().spin()),
        format!("inclination {}°", three_digits(camera.placement().theta.0)),
    ];
    facts.extend(radio.scene.subring.map(|order| format!("subring n = {order}")));
    facts.extend((radio.band.beam > 0.0).then(|| {
        format!("beam {} μas", three_digits(radio.band.beam * ARCSECONDS_PER_RADIAN * 1e6))
    }));
    facts.push(format!("flux {} {name}", three_digits(i / unit)));
    if let Some(longest) = longest.filter(|_| i > 0.0) {
        facts.extend([
            format!("linear {:.1}% at {angle:.0}°", 100.0 * degree),
            format!("circular {:.2}%", 100.0 * v / i),
            format!("the longest tick is {:.0}%", 100.0 * longest),
        ]);
    }
    facts.into_iter().map(|fact| fact.replace('-', "−")).collect()
}

/// To three digits.
fn three_digits(number: f64) -> f64 {
    crate::kernel::math::round_to_digits(number, 3)
}
