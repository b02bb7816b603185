//! The textures and stars of a look, loaded once and kept while they are in use.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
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
    sky: Slot<Source, Texture>,
    disk: Slot<Source, Texture>,
    stars: Slot<(Catalog, u32, u32, Frame), Starfield>,
}

impl Assets {
    /// Loads what a look needs.
    pub fn load(look: &Look) -> Result<Self, LoadError> {
        Self::default().reload(look)
    }

    /// Loads what a look needs, and shares whatever of that is already here.
    pub fn reload(&self, look: &Look) -> Result<Self, LoadError> {
        let sky = fill(&self.sky, Source::of_sky(&look.sky.texture), |source| {
            source.load("sky.texture", Surface::Sphere)
        })?;
        let painted = look.disk.as_ref().and_then(|disk| Source::of_disk(disk.texture.as_ref()?));
        let disk = fill(&self.disk, painted, |source| source.load("disk.texture", Surface::Plane))?;

        let stars = &look.stars;
        let any = stars.catalog != Catalog::None || stars.faint > 0;
        let wanted = any.then(|| (stars.catalog.clone(), stars.faint, stars.seed, look.sky.frame));
        let stars = fill(&self.stars, wanted, |(source, count, seed, frame)| {
            let milky_way = fill(&sky, (*count > 0).then_some(Source::MilkyWay), |source| {
                source.load("stars.faint", Surface::Sphere)
            })?;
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

/// Where a texture's texels come from.
#[derive(Clone, Debug, PartialEq)]
enum Source {
    File(PathBuf),
    MilkyWay,
    Grid,
    Nebula,
    Swatches,
}

impl Source {
    fn of_sky(texture: &SkyTexture) -> Option<Self> {
        match texture {
            SkyTexture::File(path) => Some(Self::File(path.clone())),
            SkyTexture::MilkyWay => Some(Self::MilkyWay),
            SkyTexture::Grid => Some(Self::Grid),
            SkyTexture::Nebula => Some(Self::Nebula),
            SkyTexture::None => None,
        }
    }

    fn of_disk(texture: &DiskTexture) -> Option<Self> {
        match texture {
            DiskTexture::File(path) => Some(Self::File(path.clone())),
            DiskTexture::Swatches => Some(Self::Swatches),
            DiskTexture::Swirl => None,
        }
    }

    fn load(&self, key: &'static str, surface: Surface) -> Result<Texture, LoadError> {
        let decoded = |path: &Path, texels| match texels {
            Ok(texels) => Ok(texels),
            Err(file::Error::Memory(refusal)) => Err(refusal.into()),
            Err(other) => Err(unreadable(key, path, other)),
        };
        let texels = match self {
            Self::File(path) => {
                let opened = File::open(path).map_err(|error| unreadable(key, path, error))?;
                decoded(path, file::decode(BufReader::new(opened)))?
            }
            Self::MilkyWay => decoded(Path::new("milky-way"), builtin::milky_way())?,
            Self::Grid => builtin::grid()?,
            Self::Nebula => builtin::nebula()?,
            Self::Swatches => builtin::swatches()?,
        };
        Ok(Texture::new(texels, surface)?)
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
    let file = File::open(path)?;
    let mut bytes = Vec::new();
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
