//! One picture that the page wants, and the renderer that makes it.

use kerr_render::assets::Assets;
use kerr_render::output::{self, Format, Order};
use kerr_render::raster::Size;
use kerr_render::render::{Exposure, Movie, Options, Picture, RenderError, Renderer};
use kerr_render::scene::{Animation, Draft, Scene};
use serde::{Deserialize, Serialize};

use crate::files::{self, Files};
use crate::problem::{Problem, Result};

/// WebAssembly has 4 GiB, in which this many million pixels can be developed and encoded.
const MILLIONS: f64 = 100.0;
const EXR_MILLIONS: f64 = 40.0;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// To be shown while it moves.
    Rough,
    /// To be shown, as a file would have it.
    Fine,
    Png,
    Exr,
}

#[derive(Clone, Deserialize)]
pub struct Shot {
    pub text: String,
    /// Which of a film's it is.
    pub frame: Option<u32>,
    pub width: u32,
    pub height: u32,
    pub purpose: Purpose,
    /// Without this, the meter is read.
    pub reading: Option<Reading>,
}

/// An exposure before the scene's compensation.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Reading {
    stops: f64,
    peak: Option<f64>,
}

/// What is kept from one shot to the next.
pub struct Stock {
    assets: Assets,
    /// The last film. Its movie remembers the meter's readings.
    film: Option<(Source, Animation, Movie)>,
}

/// A film's text, any size that is set in it, and whether it has one exposure.
type Source = (String, Option<[u32; 2]>, bool);

/// A shot that is ready to be rendered.
pub struct Setup {
    pub shot: Shot,
    pub renderer: Renderer<'static>,
    pub exposure: Exposure,
    draft: Draft,
}

impl Default for Stock {
    fn default() -> Self {
        Self { assets: files::assets(), film: None }
    }
}

impl Stock {
    /// Loads what a shot needs and finds its exposure. The film and the assets of the last shot serve again if they can.
    pub fn set_up(&mut self, json: &str) -> Result<Setup> {
        let shot: Shot = serde_json::from_str(json).map_err(Problem::new)?;
        let most = if shot.purpose == Purpose::Exr { EXR_MILLIONS } else { MILLIONS };
        if f64::from(shot.width) * f64::from(shot.height) > most * 1e6 {
            return Err(Problem::new(format!(
                "a browser has the memory for {most} million pixels of this; the program can make it"
            )));
        }
        let is_rough = shot.purpose == Purpose::Rough;
        let wanted = (
            shot.text.clone(),
            (!is_rough).then_some([shot.width, shot.height]),
            shot.purpose == Purpose::Exr,
        );
        let film = match self.film.take() {
            Some(film) if film.0 == wanted => film,
            _ => self.open(wanted)?,
        };
        let (_, animation, movie) = self.film.insert(film);
        let draft = animation.draft().clone();
        let mut prepare = || -> std::result::Result<_, RenderError> {
            let scene = animation.scene_at(animation.shutter(shot.frame.unwrap_or(1))[0])?;
            self.assets = self.assets.reload(&scene.look)?;
            let given = shot.reading.map(|reading| reading.exposure(&scene, is_rough));
            if let Some(frame) = shot.frame.filter(|_| !is_rough) {
                movie.set_assets(&self.assets);
                let renderer = movie.renderer(frame, Options::default())?;
                let given = shot.reading.map(|reading| reading.exposure(renderer.scene(), false));
                return Ok((renderer, given.map_or_else(|| movie.exposure_of(frame), Ok)?));
            }
            let size = Size { width: shot.width as usize, height: shot.height as usize };
            let renderer =
                Renderer::new(&if is_rough { scene.rough(size) } else { scene }, &self.assets);
            let exposure = given.map_or_else(|| renderer.exposure(), Ok)?;
            Ok((renderer, exposure))
        };
        let (renderer, exposure) = prepare().map_err(|error| Problem::of(error, &draft))?;
        Ok(Setup { shot, renderer, exposure, draft })
    }

    fn open(&self, wanted: Source) -> Result<(Source, Animation, Movie)> {
        let (text, size, has_one_exposure) = &wanted;
        let mut draft = Draft::parse(text)?;
        if let Some([width, height]) = *size {
            draft.set("render.width", width)?;
            draft.set("render.height", height)?;
        }
        let animation = Animation::from_files(&draft, &Files)?;
        let movie = Movie::new(&animation, self.assets.clone());
        let movie = if *has_one_exposure { movie.with_one_exposure() } else { movie };
        Ok((wanted, animation, movie))
    }

    pub fn warning(&self) -> Option<String> {
        self.assets.warning().map(String::from)
    }
}

impl Reading {
    /// A rough picture may be given the reading of an earlier scene, which does not overrule a fixed exposure.
    fn exposure(self, scene: &Scene, is_rough: bool) -> Exposure {
        let stops = scene.film.exposure.filter(|_| is_rough).unwrap_or(self.stops);
        Exposure { stops: stops + scene.film.compensation, peak: self.peak.filter(|_| !is_rough) }
    }
}

impl Setup {
    pub fn reading(&self) -> Reading {
        Reading {
            stops: self.exposure.stops - self.renderer.scene().film.compensation,
            peak: self.exposure.peak,
        }
    }

    pub fn problem(&self, error: RenderError) -> Problem {
        Problem::of(error, &self.draft)
    }

    /// The picture as a file, or as the red, green, blue and alpha that a canvas takes.
    pub fn bytes(&self, picture: &Picture) -> Result<Vec<u8>> {
        let format = match self.shot.purpose {
            Purpose::Png => Format::Png,
            Purpose::Exr => Format::Exr,
            Purpose::Rough | Purpose::Fine => {
                let codes = picture.to_srgb(false).map_err(Problem::new)?;
                return Ok(Vec::from_iter(
                    codes.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]),
                )
                .into_flattened());
            }
        };
        let (mut bytes, stamp) = (
            Vec::new(),
            Order::default().stamp(&self.draft.provenance_from(&Files), self.shot.frame),
        );
        output::write(picture, &stamp, format, &mut bytes).map_err(Problem::new)?;
        Ok(bytes)
    }
}
