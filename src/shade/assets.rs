//! The textures and stars of a look, loaded once and kept while they are in use.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use super::stars::{Starfield, catalog};
use super::texture::{Surface, Texture, builtin, file};
use super::{Catalog, DiskTexture, Frame, Look, SkyTexture};
use crate::raster::OutOfMemory;

/// Why a look's files could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A file is missing or wrong.
    #[error("{message}")]
    File {
        /// The scene key that names it.
        key: &'static str,
        /// What is wrong, with the file's name.
        message: String,
    },
    /// There is no room for it.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// Something loaded, and what it was loaded from.
type Slot<K, V> = Option<(K, Arc<V>)>;

/// The textures and stars of a look. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    sky: Slot<SkyTexture, Texture>,
    disk: Slot<DiskTexture, Texture>,
    stars: Slot<(Catalog, u32, u32, Frame), Starfield>,
}

impl Assets {
    /// Loads what a look needs.
    pub fn load(look: &Look) -> Result<Self, LoadError> {
        Self::default().reload(look)
    }

    /// Loads what a look needs, and shares whatever of that is already here.
    pub fn reload(&self, look: &Look) -> Result<Self, LoadError> {
        let wanted = Some(look.sky.texture.clone()).filter(|texture| *texture != SkyTexture::None);
        let sky = fill(&self.sky, wanted, sky_texture)?;
        let painted = look.disk.as_ref().and_then(|disk| disk.texture.clone());
        let disk = fill(
            &self.disk,
            painted.filter(|texture| *texture != DiskTexture::Swirl),
            disk_texture,
        )?;

        let stars = &look.stars;
        let any = stars.catalog != Catalog::None || stars.faint > 0;
        let wanted = any.then(|| (stars.catalog.clone(), stars.faint, stars.seed, look.sky.frame));
        let stars = fill(&self.stars, wanted, |(source, count, seed, frame)| {
            let milky_way = fill(&sky, (*count > 0).then_some(SkyTexture::MilkyWay), sky_texture)?;
            let faint = milky_way.as_ref().map(|(_, texture)| (*count, *seed, &**texture));
            Ok(Starfield::new(entries(source)?, faint, *frame)?)
        })?;
        Ok(Self { sky, disk, stars })
    }

    pub(super) fn sky(&self) -> Option<&Texture> {
        self.sky.as_ref().map(|(_, texture)| &**texture)
    }

    pub(super) fn disk(&self) -> Option<&Texture> {
        self.disk.as_ref().map(|(_, texture)| &**texture)
    }

    pub(super) fn stars(&self) -> Option<&Starfield> {
        self.stars.as_ref().map(|(_, field)| &**field)
    }
}

fn fill<K: Clone + PartialEq, V>(
    old: &Slot<K, V>,
    wanted: Option<K>,
    load: impl FnOnce(&K) -> Result<V, LoadError>,
) -> Result<Slot<K, V>, LoadError> {
    match (old, wanted) {
        (_, None) => Ok(None),
        (Some((key, _)), Some(wanted)) if *key == wanted => Ok(old.clone()),
        (_, Some(wanted)) => load(&wanted).map(|value| Some((wanted, Arc::new(value)))),
    }
}

fn unreadable(key: &'static str, path: &Path, cause: impl std::fmt::Display) -> LoadError {
    LoadError::File { key, message: format!("cannot read {}: {cause}", path.display()) }
}

fn image_error(key: &'static str, path: &Path) -> impl Fn(file::Error) -> LoadError {
    move |error| match error {
        file::Error::Memory(refusal) => refusal.into(),
        other => unreadable(key, path, other),
    }
}

fn image_file(key: &'static str, path: &Path, surface: Surface) -> Result<Texture, LoadError> {
    let opened = File::open(path).map_err(|error| unreadable(key, path, error))?;
    let texels = file::decode(BufReader::new(opened)).map_err(image_error(key, path))?;
    Ok(Texture::new(texels, surface)?)
}

fn sky_texture(source: &SkyTexture) -> Result<Texture, LoadError> {
    let texels = match source {
        SkyTexture::File(path) => return image_file("sky.texture", path, Surface::Sphere),
        SkyTexture::Grid => builtin::grid()?,
        SkyTexture::Nebula => builtin::nebula()?,
        SkyTexture::MilkyWay | SkyTexture::None => {
            builtin::milky_way().map_err(image_error("sky.texture", Path::new("milky-way")))?
        }
    };
    Ok(Texture::new(texels, Surface::Sphere)?)
}

fn disk_texture(source: &DiskTexture) -> Result<Texture, LoadError> {
    match source {
        DiskTexture::File(path) => image_file("disk.texture", path, Surface::Plane),
        _ => Ok(Texture::new(builtin::swatches()?, Surface::Plane)?),
    }
}

fn entries(source: &Catalog) -> Result<Vec<catalog::Entry>, LoadError> {
    let parse = |path: &Path, bytes: &[u8]| {
        catalog::parse(bytes).map_err(|problem| unreadable("stars.catalog", path, problem))
    };
    match source {
        Catalog::None => Ok(Vec::new()),
        Catalog::Bright => parse(Path::new("bright"), catalog::BRIGHT),
        Catalog::File(path) => {
            let bytes = read_at_most(path, catalog::MAX_BYTES);
            parse(path, &bytes.map_err(|error| unreadable("stars.catalog", path, error))?)
        }
    }
}

/// The bytes of a file, unless there are more than `limit`.
pub(crate) fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let length = file.metadata()?.len();
    if length <= limit {
        bytes.try_reserve_exact(length as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}
