//! A minimal SVG plotting library: panels, axes, curves, images and a legend. It knows no physics.
//!
//! There are two kinds of coordinates. *Figure units* are the SVG's own, 1600 × 900 with y downward. Each [`Panel`] has
//! *data coordinates*, with y upward. Offsets and type sizes were chosen by eye.

use base64::prelude::{BASE64_STANDARD, Engine};
use svg::node::element::{Image, Polyline, Rectangle, SVG, Text};
use svg::{Document, Node};

// Blue, orange and green are from Okabe and Ito's palette, which color-blind readers can tell apart.
pub const BLUE: &str = "#0072b2";
pub const ORANGE: &str = "#d55e00";
pub const GREEN: &str = "#009e73";
/// The color of text and axes.
pub const INK: &str = "#222";
/// The color of the background.
pub const PAPER: &str = "#fff";

/// A curve's coordinates are clamped to this many figure units, so that a point far away prints as a short number.
const MAX_COORDINATE: f64 = 1e6;
/// A curve's point is left out if it is within this many figure units of the one before, where it could not be seen.
const MIN_POINT_SPACING: f64 = 1.5;
/// The most intervals between the ticks of an axis.
const MAX_TICK_INTERVALS: f64 = 7.0;

/// An SVG figure that is being drawn. Each element covers those that were added before it.
pub struct Figure(Document);

/// A rectangle of a figure, with its own data coordinates.
#[derive(Clone, Copy)]
pub struct Panel {
    /// The left, the top, the width and the height, in figure units.
    pub rect: [f64; 4],
    /// The data's x at the left edge and at the right edge.
    pub x: [f64; 2],
    /// The data's y at the bottom edge and at the top edge.
    pub y: [f64; 2],
}

/// How a curve is drawn.
#[derive(Clone, Copy)]
pub struct Style {
    color: &'static str,
    /// The stroke's width in figure units, or 0 for no stroke.
    width: f64,
    dashed: bool,
    /// The opacity of the area that the curve encloses, from 0 to 1.
    fill_opacity: f64,
}

impl Style {
    pub const fn line(color: &'static str, width: f64) -> Self {
        Self { color, width, dashed: false, fill_opacity: 0.0 }
    }

    /// A solid fill with no stroke.
    pub const fn area(color: &'static str) -> Self {
        Self::line(color, 0.0).filled(1.0)
    }

    pub const fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    pub const fn filled(self, fill_opacity: f64) -> Self {
        Self { fill_opacity, ..self }
    }

    fn polyline(self, points: &[[f64; 2]]) -> Polyline {
        let points: Vec<_> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        Polyline::new()
            .set("points", points)
            .set("stroke", self.color)
            .set("stroke-width", self.width)
            .set("stroke-dasharray", if self.dashed { "8 7" } else { "none" })
            .set("fill", self.color)
            .set("fill-opacity", self.fill_opacity)
    }
}

impl Panel {
    /// Creates a panel whose data ranges contain all `points`, with a margin of 5%. No range is ever empty.
    pub fn around(rect: [f64; 4], points: &[[f64; 2]]) -> Self {
        let [x, y] = [0, 1].map(|axis| {
            let [low, high] = [f64::min, f64::max]
                .map(|pick| points.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0));
            let margin = (0.05 * (high - low)).max(1e-4 * high.abs());
            let margin = if margin > 0.0 { margin } else { 1.0 };
            [low - margin, high + margin]
        });
        Self { rect, x, y }
    }

    /// Widens one of the data ranges about its middle, so that both axes have the same scale.
    pub fn with_equal_scales(self) -> Self {
        let [_, _, width, height] = self.rect;
        let scale = ((self.x[1] - self.x[0]) / width).max((self.y[1] - self.y[0]) / height);
        let widened = |[low, high]: [f64; 2], length: f64| {
            [-0.5, 0.5].map(|side| low.midpoint(high) + side * scale * length)
        };
        Self { x: widened(self.x, width), y: widened(self.y, height), ..self }
    }

    /// Converts a point from data coordinates to figure units.
    pub fn to_figure(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [left, top, width, height] = self.rect;
        [
            left + width * (x - self.x[0]) / (self.x[1] - self.x[0]),
            top + height * (self.y[1] - y) / (self.y[1] - self.y[0]),
        ]
    }
}

/// Creates text that is centered on x, with its baseline at y. The position and the font's size are in figure units.
pub fn label([x, y]: [f64; 2], size: u32, text: &str) -> Text {
    Text::new(text).set("x", x.round()).set("y", y.round()).set("font-size", size)
}

impl Figure {
    pub fn new(title: &str) -> Self {
        let document = Document::new()
            .set("viewBox", (0, 0, 1600, 900))
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("text-anchor", "middle")
            .set("stroke-linejoin", "round")
            .set("fill", INK)
            .add(Rectangle::new().set("width", 1600).set("height", 900).set("fill", PAPER));
        Self(document.add(label([800.0, 54.0], 34, title)))
    }

    pub fn add_text(&mut self, text: Text) {
        self.0.append(text);
    }

    /// Draws a polyline through points in figure units.
    pub fn stroke(&mut self, points: &[[f64; 2]], style: Style) {
        self.0.append(style.polyline(points));
    }

    /// Stretches a PNG image over a panel. If it is `pixelated`, viewers show its pixels as squares, without smoothing.
    pub fn add_image(
        &mut self,
        &Panel { rect: [left, top, width, height], .. }: &Panel,
        png: &[u8],
        pixelated: bool,
    ) {
        let image = Image::new()
            .set("href", format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)));
        let image = image.set("x", left).set("y", top).set("width", width).set("height", height);
        self.0.append(
            image
                .set("preserveAspectRatio", "none")
                .set("image-rendering", if pixelated { "pixelated" } else { "auto" }),
        );
    }

    /// Draws a polyline through points in a panel's data coordinates, clipped to the panel.
    pub fn curve(
        &mut self,
        panel: &Panel,
        points: impl IntoIterator<Item = [f64; 2]>,
        style: Style,
    ) {
        let on_figure = |point| {
            panel
                .to_figure(point)
                .map(|coordinate| coordinate.clamp(-MAX_COORDINATE, MAX_COORDINATE))
        };
        let mut points: Vec<_> = points.into_iter().map(on_figure).collect();
        points.dedup_by(|a, b| (a[0] - b[0]).hypot(a[1] - b[1]) < MIN_POINT_SPACING);
        let [left, top, width, height] = panel.rect;
        // A nested `<svg>` element clips its content.
        let window = SVG::new().set("viewBox", (left, top, width, height));
        let window = window.set("x", left).set("y", top).set("width", width).set("height", height);
        self.0.append(window.add(style.polyline(&points)));
    }

    /// Draws a panel's frame, its ticks and the names of its axes. If `x_name` is empty, the x axis gets no ticks.
    pub fn axes(&mut self, panel: &Panel, x_name: &str, y_name: &str) {
        let [left, top, width, height] = panel.rect;
        let (right, bottom) = (left + width, top + height);
        let rule = Style::line(INK, 1.0);
        for (value, number) in ticks(panel.x).filter(|_| !x_name.is_empty()) {
            let [x, _] = panel.to_figure([value, 0.0]);
            self.0.append(rule.polyline(&[[x, bottom], [x, bottom + 8.0]]));
            self.add_text(label([x, bottom + 32.0], 20, &number));
        }
        for (value, number) in ticks(panel.y) {
            let [_, y] = panel.to_figure([0.0, value]);
            self.0.append(rule.polyline(&[[left, y], [left - 8.0, y]]));
            self.add_text(label([left - 13.0, y + 7.0], 20, &number).set("text-anchor", "end"));
        }
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
        self.0.append(rule.polyline(&corners));
        self.add_text(label([left + width / 2.0, bottom + 64.0], 24, x_name));
        let upright = label([-top - height / 2.0, left - 62.0], 24, y_name);
        self.add_text(upright.set("transform", "rotate(-90)"));
    }

    /// Draws a legend in one row along the bottom: a sample of each style, and its meaning.
    pub fn legend(&mut self, entries: &[(Style, &str)]) {
        // No font is at hand, so a text's width is estimated from its length.
        let width = |meaning: &str| 78.0 + 11.0 * meaning.chars().count() as f64;
        let mut x = 810.0 - entries.iter().map(|(_, meaning)| width(meaning)).sum::<f64>() / 2.0;
        for &(style, meaning) in entries {
            let sample = if style.width > 0.0 { style } else { Style::line(style.color, 16.0) };
            self.0.append(sample.polyline(&[[x, 865.0], [x + 38.0, 865.0]]));
            self.add_text(label([x + 47.0, 872.0], 21, meaning).set("text-anchor", "start"));
            x += width(meaning);
        }
    }

    /// Returns the text of the SVG file.
    pub fn finish(self) -> String {
        format!("{}\n", self.0)
    }
}

/// Returns the value and the label of each tick in a range. Their step is 1, 2 or 5 times a power of ten.
pub fn ticks([from, to]: [f64; 2]) -> impl Iterator<Item = (f64, String)> {
    let (low, high) = (from.min(to), from.max(to));
    let decade = ((high - low) / MAX_TICK_INTERVALS).log10().floor();
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powf(decade));
    let step = steps
        .into_iter()
        .find(|step| (high - low) / step <= MAX_TICK_INTERVALS)
        .unwrap_or(steps[3]);
    let decimals = (-(step.log10() + 1e-9).floor()).max(0.0) as usize;
    let indices = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let values = indices.map(move |index| index as f64 * step);
    values.map(move |value| (value, format!("{value:.decimals$}").replace('-', "−")))
}

/// Chooses the SI prefix that puts `greatest` between 1 and 1000. Returns the prefix's factor, and the name of the unit
/// with it, such as (0.001, "mJy").
pub fn si_prefixed(greatest: f64, unit: &str) -> (f64, String) {
    const PREFIXES: [&str; 11] = ["f", "p", "n", "μ", "m", "", "k", "M", "G", "T", "P"];
    let thousands = if greatest > 0.0 { (greatest.log10() / 3.0).floor() as i32 } else { 0 };
    let name = match usize::try_from(thousands + 5).ok().and_then(|index| PREFIXES.get(index)) {
        Some(prefix) => format!("{prefix}{unit}"),
        None => format!("1e{} {unit}", 3 * thousands),
    };
    (1000f64.powi(thousands), name)
}
