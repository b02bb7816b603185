//! `kerr-render curve` and `spectrum`: a source's whole light, as a table or a figure.

use std::io::Write;

use super::render::{STEPS_PER_FRAME, progress_bar};
use crate::cli::args::{SpectrumArguments, TableArguments};
use crate::cli::{Failure, open_scene, output_file, print_message, print_output};
use crate::output::plot;
use crate::render::{Movie, Renderer, Totals, Unobservable};
use crate::scene::{Animation, Scene};
use crate::shade::Assets;

/// A spectrum reaches this factor from the scene's frequency, each way.
const DEFAULT_FREQUENCY_RATIO: f64 = 100.0;

/// The light at each value of a variable.
struct PhotometrySeries<'a> {
    variable: &'a str,
    count: u32,
    draw: fn(&[(f64, Totals)], &str) -> String,
}

pub fn curve(arguments: &TableArguments) -> Result<(), Failure> {
    let (animation, scene) = open_observable(arguments)?;
    animation.check_frames(&Vec::from_iter(1..=animation.frames()))?;
    let series =
        PhotometrySeries { variable: "time", count: animation.frames(), draw: plot::light_curve };
    series.write(arguments, (&animation, &scene), |assets| {
        let mut movie = Movie::new(&animation, assets);
        move |index| Ok(movie.totals(index + 1)?)
    })
}

pub fn spectrum(arguments: &SpectrumArguments) -> Result<(), Failure> {
    let (animation, scene) = open_observable(&arguments.table)?;
    let own = scene.look.matter.band().map_or(DEFAULT_FREQUENCY_RATIO, |band| band.frequency);
    let (from, to) = (
        arguments.from.unwrap_or(own / DEFAULT_FREQUENCY_RATIO),
        arguments.to.unwrap_or(own * DEFAULT_FREQUENCY_RATIO),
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

fn open_observable(arguments: &TableArguments) -> Result<(Animation, Scene), Failure> {
    let (animation, scene) = arguments.scene.open()?;
    Unobservable::of(&scene).map_or(Ok((animation, scene)), |reason| Err(Failure::argument(reason)))
}

impl PhotometrySeries<'_> {
    /// Finds its rows, and prints or writes them. `begin` is called with the scene's assets once the file is known to be
    /// writable, and returns the function that finds the row at each index.
    fn write<F: FnMut(u32) -> Result<(f64, Totals), Failure>>(
        &self,
        arguments: &TableArguments,
        (animation, scene): (&Animation, &Scene),
        begin: impl FnOnce(Assets) -> F,
    ) -> Result<(), Failure> {
        let file = arguments
            .output
            .as_ref()
            .map(|path| output_file::reserve(path, &["csv", "svg"], animation))
            .transpose()?;
        let row = begin(open_scene::load_assets(animation.draft(), scene)?);
        let bar = progress_bar(self.count as usize, arguments.quiet);
        let rows: Result<Vec<_>, _> =
            (0..self.count).map(row).inspect(|_| bar.inc(STEPS_PER_FRAME as u64)).collect();
        bar.finish_and_clear();
        let (rows, camera) = (rows?, &scene.optics.camera);
        let table = || self.to_csv(&rows, scene.look.matter.is_polarized());
        let Some((destination, extension)) = file else { return print_output(table()) };
        let name = scene.source.name.clone().unwrap_or_else(|| animation.draft().name());
        let title =
            format!("{name}: spin {}, θ = {}°", camera.hole().spin(), camera.placement().theta.0);
        let text = if extension == "svg" { (self.draw)(&rows, &title) } else { table() };
        let path = destination.write(|file| file.write_all(text.as_bytes()))?;
        if !arguments.quiet {
            let fluxes = || rows.iter().map(|(_, totals)| totals.stokes[0]);
            let [least, most] = [fluxes().fold(f64::MAX, f64::min), fluxes().fold(0.0, f64::max)];
            print_message(format!(
                "{}: {} points, from {least:.4e} to {most:.4e} Jy",
                path.display(),
                rows.len()
            ));
        }
        Ok(())
    }

    fn to_csv(&self, rows: &[(f64, Totals)], is_polarized: bool) -> String {
        let row = |(at, Totals { stokes: [i, q, u, v], centroid: [x, y] }): &(f64, Totals)| {
            let more =
                if is_polarized { format!(",{q:.6e},{u:.6e},{v:.6e}") } else { String::new() };
            format!("{at:.9e},{i:.6e},{x:.5},{y:.5}{more}\n")
        };
        let more = if is_polarized { ",q,u,v" } else { "" };
        format!("{},flux,x,y{more}\n{}", self.variable, rows.iter().map(row).collect::<String>())
    }
}
