//! Turns the page's request for a picture into a renderer and an exposure, and the rendered picture into bytes.
//!
//! Both the CPU's workers and the GPU's use this. The parsed scene and its assets are cached between requests.
//!
//! A *film* is an animated scene, and a *still* is not. `scene.film` is something else: the settings of exposure and
//! tone mapping. A [`Draft`] is a scene's TOML, an [`Animation`] gives its scene at any time, and a [`Movie`] renders
//! that frame by frame. To *meter* is to find the automatic exposure, and "the program" is the command-line one.

use kerr_render::assets::Assets;
use kerr_render::output::{self, Format, Order};
use kerr_render::raster::Size;
use kerr_render::render::{Exposure, Movie, Options, Picture, RenderError, Renderer};
use kerr_render::scene::{Animation, Draft, Scene};
use serde::{Deserialize, Serialize};

use crate::files::{self, UserFiles};
use crate::problem::{Problem, Result};

/// The largest pictures that can be tone-mapped and encoded in WebAssembly's 4 GiB of memory.
const MAX_MEGAPIXELS: f64 = 100.0;
const MAX_EXR_MEGAPIXELS: f64 = 40.0;

/// What a picture is for, which decides its quality and its encoding.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// RGBA for the canvas, with few rays, while the view moves.
    Rough,
    /// RGBA for the canvas, at the full quality of a file.
    Fine,
    Png,
    Exr,
}

/// One picture that the page wants.
#[derive(Clone, Deserialize)]
pub struct RenderRequest {
    /// The scene's TOML.
    pub text: String,
    /// The film's frame, counted from 1, or `None` for a still.
    pub frame: Option<u32>,
    pub width: u32,
    pub height: u32,
    pub purpose: Purpose,
    /// The exposure to use. Without one, the scene is metered.
    pub reading: Option<MeterReading>,
}

/// The result of auto-exposure: an [`Exposure`] without the scene's exposure compensation.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct MeterReading {
    stops: f64,
    /// For a radio source, the intensity in Jy/sr that maps to 1. `None` stands for the greatest in the frame.
    peak: Option<f64>,
}

/// What is kept from one request to the next.
pub struct SceneCache {
    assets: Assets,
    /// The scene of the last request, which may be a still. Its [`Movie`] caches the metering of a film's frames.
    film: Option<(FilmKey, Animation, Movie)>,
}

/// All that a cached film was built from.
#[derive(PartialEq)]
struct FilmKey {
    text: String,
    /// The size that overrides the scene's own. A rough picture has none, since its size changes from frame to frame.
    size: Option<[u32; 2]>,
}

/// A request with its assets loaded and its exposure found.
pub struct PreparedRender {
    pub request: RenderRequest,
    pub renderer: Renderer<'static>,
    pub exposure: Exposure,
    /// The scene as written, to place errors in its text and to embed it in a file.
    draft: Draft,
}

impl Default for SceneCache {
    fn default() -> Self {
        Self { assets: files::assets(), film: None }
    }
}

impl SceneCache {
    /// Parses the JSON of a [`RenderRequest`], loads what it needs and finds its exposure.
    pub fn prepare(&mut self, json: &str) -> Result<PreparedRender> {
        let request: RenderRequest = serde_json::from_str(json).map_err(Problem::new)?;
        let max_megapixels =
            if request.purpose == Purpose::Exr { MAX_EXR_MEGAPIXELS } else { MAX_MEGAPIXELS };
        if f64::from(request.width) * f64::from(request.height) > max_megapixels * 1e6 {
            return Err(Problem::new(format!(
                "a browser has the memory for {max_megapixels} million pixels of this; the program can make it"
            )));
        }
        let is_rough = request.purpose == Purpose::Rough;
        let key = FilmKey {
            text: request.text.clone(),
            size: (!is_rough).then_some([request.width, request.height]),
        };
        let film = match self.film.take() {
            Some(film) if film.0 == key => film,
            _ => self.parse_film(key)?,
        };
        let (_, animation, movie) = self.film.insert(film);
        let draft = animation.draft().clone();
        let mut build = || -> std::result::Result<_, RenderError> {
            let [shutter_opens, _] = animation.shutter(request.frame.unwrap_or(1));
            let scene = animation.scene_at(shutter_opens)?;
            // The look is what shading needs: the sky, the stars and the matter.
            self.assets = self.assets.reload(&scene.look)?;
            let requested = request.reading.map(|reading| reading.exposure(&scene, is_rough));
            // A film's frame at full quality goes through the `Movie`, for its motion blur and the film's exposure.
            if let Some(frame) = request.frame.filter(|_| !is_rough) {
                movie.set_assets(&self.assets);
                let renderer = movie.renderer(frame, Options::default())?;
                let requested =
                    request.reading.map(|reading| reading.exposure(renderer.scene(), is_rough));
                return Ok((renderer, requested.map_or_else(|| movie.exposure_of(frame), Ok)?));
            }
            let size = Size { width: request.width as usize, height: request.height as usize };
            let renderer =
                Renderer::new(&if is_rough { scene.rough(size) } else { scene }, &self.assets);
            let exposure = requested.map_or_else(|| renderer.exposure(), Ok)?;
            Ok((renderer, exposure))
        };
        let (renderer, exposure) =
            build().map_err(|error| Problem::from_render_error(error, &draft))?;
        Ok(PreparedRender { request, renderer, exposure, draft })
    }

    fn parse_film(&self, key: FilmKey) -> Result<(FilmKey, Animation, Movie)> {
        let FilmKey { text, size } = &key;
        let mut draft = Draft::parse(text)?;
        if let Some([width, height]) = *size {
            draft.set("render.width", width)?;
            draft.set("render.height", height)?;
        }
        let animation = Animation::from_files(&draft, &UserFiles)?;
        let movie = Movie::new(&animation, self.assets.clone());
        Ok((key, animation, movie))
    }

    /// Any warning about the files that were last loaded.
    pub fn warning(&self) -> Option<String> {
        self.assets.warning().map(String::from)
    }
}

impl MeterReading {
    /// The exposure for a scene. A rough picture's reading may come from an earlier scene, so it gives way to a fixed
    /// `film.exposure`, and its `peak` is ignored.
    fn exposure(self, scene: &Scene, is_rough: bool) -> Exposure {
        let stops = scene.film.exposure.filter(|_| is_rough).unwrap_or(self.stops);
        Exposure { stops: stops + scene.film.compensation, peak: self.peak.filter(|_| !is_rough) }
    }
}

impl PreparedRender {
    /// The exposure as a reading, which other workers can be given for the same picture.
    pub fn reading(&self) -> MeterReading {
        MeterReading {
            stops: self.exposure.stops - self.renderer.scene().film.compensation,
            peak: self.exposure.peak,
        }
    }

    pub fn problem(&self, error: RenderError) -> Problem {
        Problem::from_render_error(error, &self.draft)
    }

    /// Encodes the picture for the request's purpose: as a file, or as 8-bit RGBA for a canvas.
    pub fn bytes(&self, picture: &Picture) -> Result<Vec<u8>> {
        let format = match self.request.purpose {
            Purpose::Png => Format::Png,
            Purpose::Exr => Format::Exr,
            Purpose::Rough | Purpose::Fine => {
                let is_16_bit = false;
                let codes = picture.to_srgb(is_16_bit).map_err(Problem::new)?;
                let opaque = codes.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]);
                return Ok(Vec::from_iter(opaque).into_flattened());
            }
        };
        // The file embeds the scene's text, the checksums of its inputs, and the default output options (`Order`).
        let provenance = self.draft.provenance_from(&UserFiles);
        let stamp = Order::default().stamp(&provenance, self.request.frame);
        let mut bytes = Vec::new();
        output::write(picture, &stamp, format, &mut bytes).map_err(Problem::new)?;
        Ok(bytes)
    }
}
