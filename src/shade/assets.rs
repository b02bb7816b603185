//! The textures and stars of a look, loaded once and kept while they are in use.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stars::{FaintStars, Starfield, Tier, catalog, tiers};
use super::texture::{Surface, Texels, Texture, builtin, file};
use super::{Catalog, DiskTexture, Frame, Look, Sky, SkyTexture};
use crate::input::read_at_most;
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
#[derive(Debug)]
struct Loaded<K, V> {
    source: K,
    value: V,
}

type Slot<K, V> = Option<Arc<Loaded<K, V>>>;

/// The textures and stars of a look. It is cheap to clone.
///
/// ```
/// use kerr_render::{scene::Draft, shade::Assets};
///
/// let mut draft = Draft::open("terminal")?;
/// let assets = Assets::load(&draft.check()?.look)?;
///
/// draft.set("sky.texture", "missing.png")?;
/// let error = assets.reload(&draft.check()?.look).unwrap_err();
/// assert!(error.to_string().contains("missing.png"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Assets {
    sky: Slot<Source, Texture>,
    disk: Slot<Source, Texture>,
    listed: Slot<(Catalog, Frame), Listed>,
    /// By their count and their seed.
    faint: Slot<(u32, u32, Frame), FaintStars>,
}

impl Assets {
    /// Loads what a look needs.
    pub fn load(look: &Look) -> Result<Self, LoadError> {
        Self::default().reload(look)
    }

    /// Loads what a look needs, and shares whatever of that is already here.
    pub fn reload(&self, look: &Look) -> Result<Self, LoadError> {
        let Look { sky: Sky { texture, frame, .. }, stars, disk, .. } = look;
        let catalog = (stars.catalog != Catalog::None).then(|| (stars.catalog.clone(), *frame));
        let (sky, listed) = rayon::join(
            || {
                fill(&self.sky, Source::of_sky(texture), |source| {
                    source.load("sky.texture", Surface::Sphere)
                })
            },
            || fill(&self.listed, catalog, |(catalog, frame)| Listed::load(catalog, *frame)),
        );
        let (sky, listed) = (sky?, listed?);
        let painted = disk.as_ref().and_then(|disk| Source::of_disk(disk.texture.as_ref()?));
        let disk = fill(&self.disk, painted, |source| source.load("disk.texture", Surface::Plane))?;

        let seeded = (stars.faint > 0).then_some((stars.faint, stars.seed, *frame));
        let faint = fill(&self.faint, seeded, |&(count, seed, frame)| {
            let follow = |milky_way: &Texture| FaintStars::new(count, seed, milky_way, frame);
            Ok(match sky.as_ref().filter(|sky| sky.source == Source::MilkyWay) {
                Some(sky) => follow(&sky.value),
                None => follow(&Source::MilkyWay.load("stars.faint", Surface::Sphere)?),
            })
        })?;
        Ok(Self { sky, disk, listed, faint })
    }

    /// What its user should be told about a file that was loaded.
    pub fn warning(&self) -> Option<&str> {
        self.listed.as_ref()?.value.warning.as_deref()
    }

    pub(super) fn sky(&self) -> Option<&Texture> {
        Some(&self.sky.as_ref()?.value)
    }

    pub(super) fn disk(&self) -> Option<&Texture> {
        Some(&self.disk.as_ref()?.value)
    }

    pub(super) fn stars(&self) -> Option<Starfield<'_>> {
        let listed = self.listed.as_ref().map_or(&[][..], |listed| &listed.value.tiers);
        let faint = self.faint.as_ref().map(|faint| &faint.value);
        (!listed.is_empty() || faint.is_some()).then_some(Starfield { listed, faint })
    }
}

/// What is `wanted`, from an `old` slot if that holds it.
fn fill<K: PartialEq, V>(
    old: &Slot<K, V>,
    wanted: Option<K>,
    load: impl FnOnce(&K) -> Result<V, LoadError>,
) -> Result<Slot<K, V>, LoadError> {
    match (old, wanted) {
        (_, None) => Ok(None),
        (Some(loaded), Some(source)) if loaded.source == source => Ok(old.clone()),
        (_, Some(source)) => Ok(Some(Arc::new(Loaded { value: load(&source)?, source }))),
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
            Self::Grid => Texels::Floats(builtin::grid()?),
            Self::Nebula => Texels::Floats(builtin::nebula()?),
            Self::Swatches => Texels::Floats(builtin::swatches()?),
        };
        Ok(Texture::new(texels, surface)?)
    }
}

/// The stars of a catalog, and any warning about it.
#[derive(Debug)]
struct Listed {
    tiers: Vec<Tier>,
    warning: Option<String>,
}

impl Listed {
    fn load(catalog: &Catalog, frame: Frame) -> Result<Self, LoadError> {
        let (path, rows) = match catalog {
            Catalog::File(path) => {
                let bytes =
                    read_at_most(path, catalog::MAX_BYTES).map_err(|error| error.to_string());
                (path.as_path(), bytes.and_then(|bytes| catalog::parse(&bytes)))
            }
            _ => (Path::new("bright"), catalog::parse(catalog::BRIGHT)),
        };
        let rows = rows.map_err(|problem| unreadable("stars.catalog", path, problem))?;
        let warning = rows.unlit.map(|(count, line)| {
            format!(
                "{}: rows with no place or vmag are left out: {count}, from line {line} on",
                path.display()
            )
        });
        Ok(Self { tiers: tiers(rows.entries, frame)?, warning })
    }
}
