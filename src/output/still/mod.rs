//! Writes one picture in one of the still formats, to a file or to any writer.
//!
//! PNG, JPEG and EXR files embed the TOML text of the scene that made them. With that, a picture can be rendered again,
//! and a resumed render can tell which of its frames are finished. In the examples, a `Draft` is a scene file before
//! validation, its `provenance` is the text to embed, and `Assets` are its loaded textures.

pub(super) mod exr;
mod fits;
mod jpeg;
mod metadata;
mod png;

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use super::{Destination, plot};
use crate::render::{Picture, StMap};
use crate::scene::same_meaning;

/// The file format of a single picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Binary PPM (P6).
    Ppm,
    /// PNG: sRGB, with 8 or 16 bits per channel.
    Png,
    /// JPEG: 8-bit sRGB.
    Jpeg,
    /// OpenEXR: linear light before the tone map, and any layers (AOVs).
    Exr,
    /// FITS: a radio telescope's image in janskys per pixel, with any polarization.
    Fits,
    /// SVG: a figure of that image, with polarization ticks, a color bar and a scale bar.
    Svg,
}

impl Format {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ppm" => Some(Self::Ppm),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "exr" => Some(Self::Exr),
            "fits" => Some(Self::Fits),
            "svg" => Some(Self::Svg),
            _ => None,
        }
    }

    /// Whether a file of this format embeds the scene that made it.
    pub fn holds_scene(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg | Self::Exr)
    }
}

/// Encodes a picture to any writer. The text `scene` is embedded in it, if the format [allows](Format::holds_scene).
///
/// ```
/// use kerr_render::output::{self, Format};
/// use kerr_render::{assets::Assets, render::Renderer, scene::Draft};
///
/// let scene = Draft::parse("render.width = 32")?.check()?;
/// let picture = Renderer::new(&scene, &Assets::load(&scene.look)?).render()?;
/// let mut bytes = Vec::new();
/// output::write(&picture, "", Format::Png, &mut bytes)?;
/// assert!(bytes.starts_with(b"\x89PNG"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(
    picture: &Picture,
    scene: &str,
    format: Format,
    mut writer: impl Write,
) -> io::Result<()> {
    match format {
        Format::Ppm => write_ppm(picture, writer),
        Format::Png => png::write(picture, scene, writer),
        Format::Jpeg => jpeg::write(picture, scene, writer),
        Format::Exr => write_via_buffer(writer, |bytes| exr::write(picture, scene, bytes)),
        Format::Fits => fits::write(picture, writer),
        Format::Svg => writer.write_all(plot::image(picture)?.as_bytes()),
    }
}

/// [Encodes](write()) a picture to a file, which is replaced atomically. Returns the file's final path.
///
/// ```
/// use kerr_render::output::{self, Destination, Format};
/// use kerr_render::{render::Renderer, scene::Draft, shade::Assets};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("hole.png");
///
/// let draft = Draft::parse("render.width = 32\nsky.texture = 'nebula'")?;
/// let destination = Destination::replacing(&path, &draft.inputs())?;
/// let scene = draft.check()?;
/// let picture = Renderer::new(&scene, &Assets::load(&scene.look)?).render()?;
/// output::save(&picture, &draft.provenance(), Format::Png, &destination)?;
/// assert!(output::holds_scene(&path, &draft.provenance()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save(
    picture: &Picture,
    scene: &str,
    format: Format,
    destination: &Destination,
) -> io::Result<PathBuf> {
    destination.write(|file| match format {
        // A file can seek, so it needs no buffer.
        Format::Exr => exr::write(picture, scene, file),
        _ => write(picture, scene, format, file),
    })
}

/// Encodes an ST-map, the texture coordinates of the sky that each pixel sees, as an EXR. It has S in red, T in green,
/// and 1 in blue and alpha. Where no sky is seen, all are 0.
pub fn write_st_map(map: &StMap, scene: &str, writer: impl Write) -> io::Result<()> {
    write_via_buffer(writer, |bytes| exr::write_st_map(map, scene, bytes))
}

/// [Encodes](write_st_map) an ST-map to a file, which is replaced atomically. Returns the file's final path.
pub fn save_st_map(map: &StMap, scene: &str, destination: &Destination) -> io::Result<PathBuf> {
    destination.write(|file| exr::write_st_map(map, scene, file))
}

/// Whether a file is complete, and embeds a scene that [means the same](same_meaning) as the text `scene`.
pub fn holds_scene(path: &Path, scene: &str) -> bool {
    let found = match Format::of(path) {
        Some(Format::Exr) => exr::embedded_scene(path),
        Some(Format::Jpeg) => jpeg::embedded_scene(path),
        _ => png::embedded_scene(path),
    };
    found.is_some_and(|found| same_meaning(&found, scene))
}

/// Encodes into memory, and then copies that to `writer`. The EXR encoder seeks back to fill in its table of offsets,
/// which not every writer allows.
fn write_via_buffer(
    mut writer: impl Write,
    encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> io::Result<()>,
) -> io::Result<()> {
    let mut bytes = Cursor::default();
    encode(&mut bytes)?;
    writer.write_all(bytes.get_ref())
}

/// Writes 8 bits per channel, or 16 if the scene's `film` (encoding) settings ask for `deep` color.
fn write_ppm(picture: &Picture, mut file: impl Write) -> io::Result<()> {
    let size = picture.region.size;
    let deep = picture.film.deep;
    write!(file, "P6\n{} {}\n{}\n", size.width, size.height, if deep { 65535 } else { 255 })?;
    picture.write_srgb(deep, file)
}
