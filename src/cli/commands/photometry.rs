//! `kerr-render curve` and `kerr-render spectrum`: an astronomical source's total flux, polarization and centroid
//! ([`Totals`]) over time or over frequency, as CSV or as an SVG plot.
//!
//! Fluxes are in janskys and frequencies in hertz. The time, and the centroid's offset rightward and upward from the
//! hole, are in units of the hole's mass. An animation's *draft* is its settings as they were read, its `scene` is the
//! checked result at time 0, and *assets* are the loaded files that those name. A scene's `optics` are its geometry and
//! its `look` is its shading settings. A `Movie` renders an animation's frames.

use std::io::Write;

use super::render::{STEPS_PER_FRAME, progress_bar};
use crate::cli::args::{SpectrumArguments, TableArguments};
use crate::cli::{Failure, open_scene, output_file, print_message, print_output};
use crate::output::plot;
use crate::render::{Movie, Renderer, Totals, Unobservable};
use crate::scene::{Animation, Scene};
use crate::shade::Assets;

/// By default a spectrum extends by this factor below and above the scene's frequency.
const DEFAULT_FREQUENCY_RATIO: f64 = 100.0;

/// A table of [`Totals`] against one variable.
struct PhotometrySeries<'a> {
    /// The heading of the variable's column.
    variable: &'a str,
    /// The number of rows.
    count: u32,
    /// Plots the rows under a title, as SVG.
    draw: fn(&[(f64, Totals)], &str) -> String,
}

/// `kerr-render curve`: a row for each frame of the animation. Frames are numbered from 1.
pub fn curve(arguments: &TableArguments) -> Result<(), Failure> {
    let (animation, scene) = open_observable(arguments)?;
    // Any frame whose scene is invalid is refused before the long work.
    animation.check_frames(&Vec::from_iter(1..=animation.frames()))?;
    let series =
        PhotometrySeries { variable: "time", count: animation.frames(), draw: plot::light_curve };
    series.write(arguments, (&animation, &scene), |assets| {
        let mut movie = Movie::new(&animation, assets);
        move |index| Ok(movie.totals(index + 1)?)
    })
}

/// `kerr-render spectrum`: a row for each of some logarithmically spaced frequencies.
pub fn spectrum(arguments: &SpectrumArguments) -> Result<(), Failure> {
    let (animation, scene) = open_observable(&arguments.table)?;
    // The band is the frequency at which the matter is observed. An observable scene always has one, so the fallback is
    // never used.
    let scene_frequency =
        scene.look.matter.band().map_or(DEFAULT_FREQUENCY_RATIO, |band| band.frequency);
    let (from, to) = (
        arguments.from.unwrap_or(scene_frequency / DEFAULT_FREQUENCY_RATIO),
        arguments.to.unwrap_or(scene_frequency * DEFAULT_FREQUENCY_RATIO),
    );
    let series = PhotometrySeries {
        variable: "frequency",
        count: arguments.points.into(),
        draw: plot::spectrum,
    };
    series.write(&arguments.table, (&animation, &scene), |assets| {
        let renderer = Renderer::new(&scene, &assets);
        move |index| {
            let frequency =
                from * (to / from).powf(f64::from(index) / f64::from(series.count - 1).max(1.0));
            Ok((frequency, renderer.totals_at(frequency)?))
        }
    })
}

/// Opens the scene, and refuses one that has no flux for a distant observer to measure.
fn open_observable(arguments: &TableArguments) -> Result<(Animation, Scene), Failure> {
    let (animation, scene) = arguments.scene.open()?;
    Unobservable::of(&scene).map_or(Ok((animation, scene)), |reason| Err(Failure::argument(reason)))
}

impl PhotometrySeries<'_> {
    /// Computes the rows, and prints or writes them. `make_row_source` is given the scene's assets once the output file
    /// is known to be writable, and returns the function that computes the row at each index.
    fn write<F: FnMut(u32) -> Result<(f64, Totals), Failure>>(
        &self,
        arguments: &TableArguments,
        (animation, scene): (&Animation, &Scene),
        make_row_source: impl FnOnce(Assets) -> F,
    ) -> Result<(), Failure> {
        let file = arguments
            .output
            .as_ref()
            .map(|path| output_file::reserve(path, &["csv", "svg"], animation))
            .transpose()?;
        let compute_row = make_row_source(open_scene::load_assets(animation.draft(), scene)?);
        let bar = progress_bar(self.count as usize, arguments.quiet);
        // The bar counts `STEPS_PER_FRAME` ticks for each row.
        let rows: Result<Vec<_>, _> =
            (0..self.count).map(compute_row).inspect(|_| bar.inc(STEPS_PER_FRAME as u64)).collect();
        bar.finish_and_clear();
        let (rows, camera) = (rows?, &scene.optics.camera);
        let table = || self.to_csv(&rows, scene.look.matter.is_polarized());
        let Some((destination, extension)) = file else { return print_output(table()) };
        // The title has the astronomical source's name, or else the scene's, and the inclination in degrees.
        let name = scene.source.name.clone().unwrap_or_else(|| animation.draft().name());
        let title =
            format!("{name}: spin {}, θ = {}°", camera.hole().spin(), camera.placement().theta.0);
        let text = if extension == "svg" { (self.draw)(&rows, &title) } else { table() };
        let path = destination.write(|file| file.write_all(text.as_bytes()))?;
        if !arguments.quiet {
            let fluxes = || rows.iter().map(|(_, totals)| totals.stokes[0]);
            let [min_flux, max_flux] =
                [fluxes().fold(f64::MAX, f64::min), fluxes().fold(0.0, f64::max)];
            print_message(format!(
                "{}: {} points, from {min_flux:.4e} to {max_flux:.4e} Jy",
                path.display(),
                rows.len()
            ));
        }
        Ok(())
    }

    /// The rows as CSV: the variable, the flux (Stokes I), the centroid, and Stokes Q, U and V if `is_polarized`.
    fn to_csv(&self, rows: &[(f64, Totals)], is_polarized: bool) -> String {
        let row =
            |(variable, Totals { stokes: [i, q, u, v], centroid: [x, y] }): &(f64, Totals)| {
                let polarization =
                    if is_polarized { format!(",{q:.6e},{u:.6e},{v:.6e}") } else { String::new() };
                format!("{variable:.9e},{i:.6e},{x:.5},{y:.5}{polarization}\n")
            };
        let polarization = if is_polarized { ",q,u,v" } else { "" };
        format!(
            "{},flux,x,y{polarization}\n{}",
            self.variable,
            rows.iter().map(row).collect::<String>()
        )
    }
}
