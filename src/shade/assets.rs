//! The textures and stars of a look, loaded once and kept while they are in use.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stars::{FaintStars, Starfield, Tier, catalog, tiers};
use super::texture::{Surface, Texels, Texture, builtin, file, sphere};
use super::{Catalog, Columns, DiskTexture, Frame, Look, Sky, SkyTexture};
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
    /// What its user should be told about it.
    warning: Option<String>,
}

/// Something that has just been loaded, and any warning about it.
type Warned<V> = Result<(V, Option<String>), LoadError>;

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
    listed: Slot<(Catalog, Columns, Frame), Vec<Tier>>,
    /// By their count and their seed.
    faint: Slot<(u32, u32, Frame), FaintStars>,
    warnings: String,
}

impl Assets {
    /// Loads what a look needs.
    pub fn load(look: &Look) -> Result<Self, LoadError> {
        Self::default().reload(look)
    }

    /// Loads what a look needs, and shares whatever of that is already here.
    pub fn reload(&self, look: &Look) -> Result<Self, LoadError> {
        let Look { sky: Sky { texture, frame, .. }, stars, disk, .. } = look;
        let catalog = (stars.catalog != Catalog::None)
            .then(|| (stars.catalog.clone(), stars.columns.clone(), *frame));
        let (sky, listed) = rayon::join(
            || {
                fill(&self.sky, Source::of_sky(texture), |source| {
                    source.load("sky.texture", Surface::Sphere)
                })
            },
            || {
                fill(&self.listed, catalog, |(catalog, columns, frame)| {
                    load_stars(catalog, columns, *frame)
                })
            },
        );
        let (sky, listed) = (sky?, listed?);
        let painted = disk.as_ref().and_then(|disk| Source::of_disk(disk.texture.as_ref()?));
        let disk = fill(&self.disk, painted, |source| source.load("disk.texture", Surface::Plane))?;

        let seeded = (stars.faint > 0).then_some((stars.faint, stars.seed, *frame));
        let faint = fill(&self.faint, seeded, |&(count, seed, frame)| {
            let follow = |milky_way: &Texture| FaintStars::new(count, seed, milky_way, frame);
            let stars = match sky.as_ref().filter(|sky| sky.source == Source::MilkyWay) {
                Some(sky) => follow(&sky.value),
                None => follow(&Source::MilkyWay.load("stars.faint", Surface::Sphere)?.0),
            };
            Ok((stars, None))
        })?;
        let warnings =
            [sky.as_ref().map(|sky| &sky.warning), listed.as_ref().map(|listed| &listed.warning)];
        let warnings =
            warnings.into_iter().flatten().flatten().cloned().collect::<Vec<_>>().join("\n");
        Ok(Self { sky, disk, listed, faint, warnings })
    }

    /// What its user should be told about the files that were loaded, a line for each thing.
    pub fn warning(&self) -> Option<&str> {
        Some(&*self.warnings).filter(|warnings| !warnings.is_empty())
    }

    /// The same with only what the disk needs.
    pub(crate) fn without_sky(&self) -> Self {
        Self { disk: self.disk.clone(), ..Self::default() }
    }

    /// Whether it has neither a panorama nor stars.
    pub(crate) fn has_no_sky(&self) -> bool {
        self.sky.is_none() && self.stars().is_none()
    }

    pub(super) fn sky(&self) -> Option<&Texture> {
        Some(&self.sky.as_ref()?.value)
    }

    pub(super) fn disk(&self) -> Option<&Texture> {
        Some(&self.disk.as_ref()?.value)
    }

    pub(super) fn stars(&self) -> Option<Starfield<'_>> {
        let listed = self.listed.as_ref().map_or(&[][..], |listed| &listed.value);
        let faint = self.faint.as_ref().map(|faint| &faint.value);
        (!listed.is_empty() || faint.is_some()).then_some(Starfield { listed, faint })
    }
}

/// What is `wanted`, from an `old` slot if that holds it.
fn fill<K: PartialEq, V>(
    old: &Slot<K, V>,
    wanted: Option<K>,
    load: impl FnOnce(&K) -> Warned<V>,
) -> Result<Slot<K, V>, LoadError> {
    match (old, wanted) {
        (_, None) => Ok(None),
        (Some(loaded), Some(source)) if loaded.source == source => Ok(old.clone()),
        (_, Some(source)) => {
            let (value, warning) = load(&source)?;
            Ok(Some(Arc::new(Loaded { source, value, warning })))
        }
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

    fn load(&self, key: &'static str, surface: Surface) -> Warned<Texture> {
        let failed = |path: &Path, error: file::Error| match error {
            file::Error::Memory(refusal) => refusal.into(),
            other => unreadable(key, path, other),
        };
        let (texels, warning) = match self {
            Self::File(path) => load_image(path, surface).map_err(|error| failed(path, error))?,
            Self::MilkyWay => {
                (builtin::milky_way().map_err(|error| failed("milky-way".as_ref(), error))?, None)
            }
            Self::Grid => (Texels::Floats(builtin::grid()?), None),
            Self::Nebula => (Texels::Floats(builtin::nebula()?), None),
            Self::Swatches => (Texels::Floats(builtin::swatches()?), None),
        };
        Ok((Texture::new(texels, surface)?, warning))
    }
}

fn load_image(path: &Path, surface: Surface) -> Result<(Texels, Option<String>), file::Error> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    Ok(match (file::decode(BufReader::new(File::open(path)?), &extension)?, surface) {
        ((texels, _), Surface::Plane) => (texels, None),
        ((texels, Some(layout)), Surface::Sphere) => (layout.spread(texels)?, None),
        ((texels, None), Surface::Sphere) => {
            let doubt = sphere::doubt(texels.size());
            (texels, doubt.map(|doubt| format!("{}: {doubt}", path.display())))
        }
    })
}

fn load_stars(catalog: &Catalog, columns: &Columns, frame: Frame) -> Warned<Vec<Tier>> {
    let (path, rows) = match catalog {
        Catalog::File(path) => {
            let bytes = read_at_most(path, catalog::MAX_BYTES).map_err(|error| error.to_string());
            (path.as_path(), bytes.and_then(|bytes| catalog::parse(&bytes, columns)))
        }
        _ => (Path::new("bright"), catalog::parse(catalog::BRIGHT, &Columns::default())),
    };
    let rows = rows.map_err(|problem| unreadable("stars.catalog", path, problem))?;
    let warnings: Vec<_> =
        rows.warnings().map(|warning| format!("{}: {warning}", path.display())).collect();
    Ok((tiers(rows.entries, frame)?, (!warnings.is_empty()).then(|| warnings.join("\n"))))
}
