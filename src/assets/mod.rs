//! The textures, stars, dump and LUT of a look, loaded once and kept while they are in use. All bytes come through one
//! [`Resolver`], so they need not be in files.

mod built_in;
mod cache;
mod cube;
mod dump;
mod error;
mod image;
mod panorama;
mod snapshot;
mod textures;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use built_in::MILKY_WAY_JPEG;
pub(crate) use dump::Dump;
pub use error::LoadError;

use crate::input::read_at_most;
pub use crate::input::{Contents, FileSystem, Resolver};
use crate::look::{Catalog, Look, Sky, SkyTexture};
use crate::lut::Lut;
use crate::matter::ScaledSnapshot;
use crate::stars::catalog::{self, Columns};
use crate::stars::{CatalogTier, FaintStars, Frame, Starfield, catalog_tiers};
use crate::texture::{Texture, TextureMapping, TextureSource};
use crate::trace::Optics;
use built_in::MilkyWayJpegs;
use cache::{CacheSlot, LoadResult, Loaded, load_cached};
use error::unreadable;
use panorama::Panorama;
use snapshot::SnapshotCache;
use textures::load_texture;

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
#[derive(Clone)]
pub struct Assets {
    files: Arc<dyn Resolver>,
    /// Its larger sizes, which a web page may not have yet.
    milky_way: Option<MilkyWayJpegs>,
    sky: CacheSlot<TextureSource, Panorama>,
    /// Those of matter, by the scene keys that name them.
    textures: Vec<(&'static str, Arc<LoadedTexture>)>,
    catalog_stars: CacheSlot<(Catalog, Columns, Frame), Vec<CatalogTier>>,
    /// By their count and their seed.
    faint_stars: CacheSlot<(u32, u32, Frame), FaintStars>,
    lut: CacheSlot<PathBuf, Lut>,
    snapshot_cache: SnapshotCache,
    warnings: String,
}

/// A texture of matter.
type LoadedTexture = Loaded<(TextureSource, TextureMapping), Texture>;

/// What one picture uses of them.
#[derive(Clone)]
pub(crate) struct Resources {
    pub sky: Option<Arc<Texture>>,
    pub textures: Vec<(&'static str, Arc<Texture>)>,
    pub stars: Option<Starfield>,
    pub snapshot: Option<ScaledSnapshot>,
}

impl Default for Assets {
    /// None yet, and any will come from the machine's own files.
    fn default() -> Self {
        Self::from_files(FileSystem)
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Assets").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

impl Assets {
    /// Loads what a look needs, from the machine's own files.
    pub fn load(look: &Look) -> Result<Self, LoadError> {
        Self::default().reload(look)
    }

    /// None yet. Any that it is asked to [load](Self::reload) will come from here.
    ///
    /// ```
    /// use std::{collections::HashMap, path::PathBuf};
    /// use kerr_render::{assets::Assets, scene::Draft};
    ///
    /// let files = HashMap::from([(PathBuf::from("sky.ppm"), b"P3 2 1 255  0 0 255  255 0 0")]);
    /// let scene = Draft::parse("sky.texture = 'sky.ppm'")?.check()?;
    /// let assets = Assets::from_files(files).reload(&scene.look)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_files(files: impl Resolver + 'static) -> Self {
        Self::from_downloads(files, Some([MILKY_WAY_JPEG, built_in::HALF_MILKY_WAY_JPEG]))
    }

    /// The same for a web page, which is a megabyte smaller if it fetches `textures/milky-way.jpg` and `milky-way-2.jpg` for
    /// itself. Without those, the Milky Way has a quarter of its width.
    pub fn from_downloads(
        files: impl Resolver + 'static,
        milky_way: Option<[&'static [u8]; 2]>,
    ) -> Self {
        Self {
            files: Arc::new(files),
            milky_way,
            sky: None,
            textures: Vec::new(),
            catalog_stars: None,
            faint_stars: None,
            lut: None,
            snapshot_cache: SnapshotCache::default(),
            warnings: String::new(),
        }
    }

    /// The same, if any more will come from elsewhere. What is here is known by its path.
    pub fn with_files(&self, files: impl Resolver + 'static) -> Self {
        Self { files: Arc::new(files), ..self.clone() }
    }

    /// Loads what a look needs, and shares whatever of that is already here.
    pub fn reload(&self, look: &Look) -> Result<Self, LoadError> {
        let (Look { sky: Sky { texture, frame, .. }, stars, matter, .. }, files) =
            (look, &*self.files);
        let catalog = (stars.catalog != Catalog::None)
            .then(|| (stars.catalog.clone(), stars.columns.clone(), *frame));
        let lut = load_cached(&self.lut, look.lut.clone(), |path| load_lut(files, path))?;
        let (sky, listed) = rayon::join(
            || {
                load_cached(&self.sky, source_of(texture), |source| {
                    Panorama::load(source, files, self.milky_way)
                })
            },
            || {
                load_cached(&self.catalog_stars, catalog, |(catalog, columns, frame)| {
                    load_stars(files, catalog, columns, *frame)
                })
            },
        );
        let (sky, catalog_stars) = (sky?, listed?);
        let mut textures: Vec<(_, Arc<Loaded<_, _>>)> = Vec::new();
        for (key, source, wrap) in matter.textures() {
            let (wanted, mut known) = ((source, wrap), self.textures.iter().chain(&textures));
            let old = known.find(|(_, old)| old.source == wanted).map(|(_, old)| old.clone());
            let loaded = load_cached(&old, Some(wanted), |(source, _)| {
                load_texture(files, source, key, wrap)
            })?;
            textures.extend(loaded.map(|loaded| (key, loaded)));
        }
        // Faint stars crowd where the Milky Way is bright, even under another panorama.
        let seeded = (stars.faint > 0).then_some((stars.faint, stars.seed, *frame));
        let faint_stars = load_cached(&self.faint_stars, seeded, |&(count, seed, frame)| {
            let milky_way = match sky.as_ref().filter(|sky| sky.source == TextureSource::MilkyWay) {
                Some(sky) => sky.value.clone(),
                None => Panorama::load(&TextureSource::MilkyWay, files, None)?.0.into(),
            };
            Ok((FaintStars::new(count, seed, milky_way.coarse(), frame), None))
        })?;
        let snapshot_cache = self.snapshot_cache.reload(files, matter.plasma.as_ref())?;
        let warnings = (sky.iter().map(|sky| &sky.warning))
            .chain(catalog_stars.iter().map(|listed| &listed.warning))
            .chain(textures.iter().map(|(_, texture)| &texture.warning));
        let mut warnings = Vec::from_iter(warnings.flatten().cloned());
        // Several objects may have one map.
        warnings.dedup();
        Ok(Self {
            files: self.files.clone(),
            milky_way: self.milky_way,
            sky,
            textures,
            catalog_stars,
            faint_stars,
            lut,
            snapshot_cache,
            warnings: warnings.join("\n"),
        })
    }

    /// What its user should be told about the files that were loaded, a line for each thing.
    pub fn warning(&self) -> Option<&str> {
        Some(&*self.warnings).filter(|warnings| !warnings.is_empty())
    }

    /// The mass unit of any snapshot, in grams: the one that was given, or the one that fits its flux.
    pub fn mass_unit(&self) -> Option<f64> {
        Some(self.snapshot()?.mass_unit)
    }

    pub(crate) fn snapshot(&self) -> Option<ScaledSnapshot> {
        self.snapshot_cache.scaled_snapshot()
    }

    /// The same with only what matter needs.
    pub(crate) fn without_sky(&self) -> Self {
        Self { sky: None, catalog_stars: None, faint_stars: None, ..self.clone() }
    }

    /// Whether it has neither a panorama nor stars.
    pub(crate) fn has_no_sky(&self) -> bool {
        self.sky.is_none() && self.stars().is_none()
    }

    /// The panorama, perhaps without its finest detail.
    pub(crate) fn coarse_sky(&self) -> Option<&Texture> {
        Some(self.sky.as_ref()?.value.coarse())
    }

    pub(crate) fn stars(&self) -> Option<Starfield> {
        let catalog =
            self.catalog_stars.as_ref().map(|listed| listed.value.clone()).unwrap_or_default();
        let faint = self.faint_stars.as_ref().map(|faint| faint.value.clone());
        (!catalog.is_empty() || faint.is_some()).then_some(Starfield { catalog, faint })
    }

    pub(crate) fn lut(&self) -> Option<Arc<Lut>> {
        self.lut.as_ref().map(|lut| lut.value.clone())
    }

    /// What a picture with these optics needs.
    pub(crate) fn resources(&self, optics: &Optics) -> Result<Resources, LoadError> {
        Ok(Resources {
            sky: self.sky.as_ref().map(|sky| sky.value.for_picture(optics)).transpose()?,
            textures: self
                .textures
                .iter()
                .map(|(key, loaded)| (*key, loaded.value.clone()))
                .collect(),
            stars: self.stars(),
            snapshot: self.snapshot(),
        })
    }
}

fn source_of(texture: &SkyTexture) -> Option<TextureSource> {
    match texture {
        SkyTexture::File(path) => Some(TextureSource::File(path.clone())),
        SkyTexture::MilkyWay => Some(TextureSource::MilkyWay),
        SkyTexture::Grid => Some(TextureSource::Grid),
        SkyTexture::Nebula => Some(TextureSource::Nebula),
        SkyTexture::None => None,
    }
}

fn load_lut(files: &dyn Resolver, path: &Path) -> LoadResult<Lut> {
    let bytes = read_at_most(files, path, cube::MAX_BYTES).map_err(|error| error.to_string());
    let lut = bytes.and_then(|bytes| cube::parse(&bytes));
    Ok((lut.map_err(|problem| unreadable("film.lut", path, problem))?, None))
}

fn load_stars(
    files: &dyn Resolver,
    catalog: &Catalog,
    columns: &Columns,
    frame: Frame,
) -> LoadResult<Vec<CatalogTier>> {
    let (path, rows) = match catalog {
        Catalog::File(path) => {
            let bytes =
                read_at_most(files, path, catalog::MAX_BYTES).map_err(|error| error.to_string());
            (path.as_path(), bytes.and_then(|bytes| catalog::parse(&bytes, columns)))
        }
        _ => {
            (Path::new("bright"), catalog::parse(catalog::BRIGHT_STAR_CATALOG, &Columns::default()))
        }
    };
    let rows = rows.map_err(|problem| unreadable("stars.catalog", path, problem))?;
    let warnings: Vec<_> =
        rows.warnings().map(|warning| format!("{}: {warning}", path.display())).collect();
    Ok((catalog_tiers(rows.entries, frame)?, (!warnings.is_empty()).then(|| warnings.join("\n"))))
}
