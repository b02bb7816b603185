//! Figures as SVG, in the proportions and type sizes of a lecture slide.

mod paths;

pub use paths::{Fan, paths};

use crate::line::LineProfile;

/// Okabe and Ito's colors, which stay apart for color-blind readers.
pub const BLUE: &str = "#0072b2";
/// See [`BLUE`].
pub const ORANGE: &str = "#d55e00";
/// See [`BLUE`].
pub const GREEN: &str = "#009e73";
/// The color of text and axes.
pub const INK: &str = "#222";

/// A figure of 1600 × 900 units.
#[derive(Clone, Debug)]
pub struct Figure(String);

/// A part of a figure, with its own coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    /// Its left, top, width and height in the figure.
    pub place: [f64; 4],
    /// Its least and greatest x.
    pub x: [f64; 2],
    /// Its least and greatest y.
    pub y: [f64; 2],
}

impl Panel {
    fn point(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [left, top, width, height] = self.place;
        [
            left + width * (x - self.x[0]) / (self.x[1] - self.x[0]),
            top + height * (self.y[1] - y) / (self.y[1] - self.y[0]),
        ]
    }
}

impl Figure {
    /// An empty figure under a title.
    pub fn new(title: &str) -> Self {
        let mut figure = Self(format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1600 900' font-family='Helvetica, Arial, sans-serif' \
             font-size='24' fill='{INK}' stroke-linejoin='round'>\n<rect width='1600' height='900' fill='#fff'/>\n"
        ));
        figure.text([800.0, 54.0], "text-anchor='middle' font-size='34'", title);
        figure
    }

    /// Writes text at a place in the figure.
    pub fn text(&mut self, [x, y]: [f64; 2], attributes: &str, text: &str) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        self.0 += &format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{text}</text>\n");
    }

    /// Draws a line through points in a panel, cut off at the panel's edges.
    pub fn line(
        &mut self,
        panel: &Panel,
        points: impl IntoIterator<Item = [f64; 2]>,
        attributes: &str,
    ) {
        let mut points: Vec<_> = points
            .into_iter()
            .map(|point| panel.point(point).map(|at| at.clamp(-1e6, 1e6)))
            .collect();
        points.dedup_by(|a, b| (a[0] - b[0]).hypot(a[1] - b[1]) < 1.5);
        let points: Vec<_> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        let [left, top, width, height] = panel.place;
        self.0 += &format!(
            "<svg x='{left}' y='{top}' width='{width}' height='{height}' viewBox='{left} {top} {width} {height}' fill='none'>\
             <polyline points='{}' {attributes}/></svg>\n",
            points.join(" ")
        );
    }

    /// Draws a panel's frame, with round numbers along it and a name for each axis.
    pub fn axes(&mut self, panel: &Panel, x_name: &str, y_name: &str) {
        let [left, top, width, height] = panel.place;
        for (value, label) in ticks(panel.x) {
            let [x, _] = panel.point([value, 0.0]);
            self.0 += &format!("<path d='M{x:.1} {}v8' stroke='{INK}'/>\n", top + height);
            self.text([x, top + height + 32.0], "text-anchor='middle' font-size='20'", &label);
        }
        for (value, label) in ticks(panel.y) {
            let [_, y] = panel.point([0.0, value]);
            self.0 += &format!("<path d='M{left} {y:.1}h-8' stroke='{INK}'/>\n");
            self.text([left - 13.0, y + 7.0], "text-anchor='end' font-size='20'", &label);
        }
        self.0 += &format!(
            "<path d='M{left} {top}h{width}v{height}h-{width}z' fill='none' stroke='{INK}'/>\n"
        );
        self.text([left + width / 2.0, top + height + 64.0], "text-anchor='middle'", x_name);
        self.text(
            [-top - height / 2.0, left - 62.0],
            "text-anchor='middle' transform='rotate(-90)'",
            y_name,
        );
    }

    /// Explains strokes in a row along the bottom, each given as its attributes and its meaning.
    pub fn legend(&mut self, entries: &[(&str, &str)]) {
        let width = |label: &str| 78.0 + 11.0 * label.chars().count() as f64;
        let mut x = 810.0 - entries.iter().map(|(_, label)| width(label)).sum::<f64>() / 2.0;
        for (attributes, label) in entries {
            self.0 += &format!("<path d='M{x:.1} 865h38' {attributes}/>\n");
            self.text([x + 47.0, 872.0], "font-size='21'", label);
            x += width(label);
        }
    }

    /// The text of its file.
    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

/// A few multiples of 1, 2 or 5 times a power of ten.
fn ticks([low, high]: [f64; 2]) -> impl Iterator<Item = (f64, String)> {
    let decade = ((high - low) / 7.0).log10().floor();
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powf(decade));
    let step = steps.into_iter().find(|step| (high - low) / step <= 7.0).unwrap_or(steps[3]);
    let decimals = (-(step.log10() + 1e-9).floor()).max(0.0) as usize;
    let values = ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(move |index| index as f64 * step);
    values.map(move |value| (value, format!("{value:.decimals$}").replace('-', "−")))
}

/// The figure of an emission line's profile.
pub fn line_profile(profile: &LineProfile, title: &str) -> String {
    let peak = profile.bins.iter().map(|[_, flux]| *flux).fold(0.0, f64::max);
    let (low, high) =
        profile.bins.iter().fold((1f64, 1f64), |(low, high), [g, _]| (low.min(*g), high.max(*g)));
    let panel = Panel {
        place: [130.0, 90.0, 1400.0, 660.0],
        x: [(low - 0.05).max(0.0), high + 0.05],
        y: [0.0, 1.08 * peak],
    };
    let line = format!("stroke='{BLUE}' stroke-width='3.5'");
    let rest = format!("stroke='{INK}' stroke-width='1.5' stroke-dasharray='7 7'");
    let mut figure = Figure::new(title);
    // Four bins together are still finer than the line that is drawn, and far less noisy.
    let mean = |bins: &[[f64; 2]]| {
        [0, 1].map(|axis| bins.iter().map(|bin| bin[axis]).sum::<f64>() / bins.len() as f64)
    };
    let ends = profile.bins.first().into_iter().copied().chain(profile.bins.chunks(4).map(mean));
    figure.line(
        &panel,
        ends.chain(profile.bins.last().copied()),
        &format!("{line} fill='{BLUE}' fill-opacity='0.12'"),
    );
    figure.line(&panel, [[1.0, 0.0], [1.0, 2.0 * peak]], &rest);
    figure.axes(&panel, "g = observed energy / emitted energy", "energy flux per unit g");
    figure.legend(&[(&line, "the line as it is seen"), (&rest, "the line as it is emitted")]);
    figure.finish()
}
