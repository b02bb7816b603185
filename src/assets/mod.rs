//! Loads and caches the data that a scene's [`Look`] names: textures, star catalogs, a GRMHD snapshot and a color LUT.
//!
//! A look is the part of a scene that shading depends on, and a *scene key* is a setting's dotted name, such as
//! `sky.texture`. The *panorama* is the sky's texture, an *object* is a sphere such as a planet, and the snapshot is a
//! simulation's plasma. Each asset is kept with the settings that it came from, so an animation or an editor loads it
//! again only when those change. All bytes come through one [`Resolver`], a virtual file system.

mod built_in;
mod cache;
mod cube;
mod dump;
mod error;
mod image;
mod panorama;
mod snapshot;
mod textures;

use std::collections::HashSet;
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

/// The loaded textures, stars, snapshot and LUT of a [`Look`]. A clone shares them, and so is cheap.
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
    /// The JPEGs of the Milky Way's two larger sizes, which a web page may not have fetched yet.
    milky_way: Option<MilkyWayJpegs>,
    sky: CacheSlot<TextureSource, Panorama>,
    /// The textures of the disk and the objects, by the scene keys that name them.
    textures: Vec<(&'static str, Arc<LoadedTexture>)>,
    /// The catalog's stars in tiers of brightness, by the catalog, its columns' names and the sky's coordinate frame
    /// (galactic or equatorial).
    catalog_stars: CacheSlot<(Catalog, Columns, Frame), Vec<CatalogTier>>,
    /// The procedural faint stars, by their count, their seed and the sky's coordinate frame.
    faint_stars: CacheSlot<(u32, u32, Frame), FaintStars>,
    lut: CacheSlot<PathBuf, Lut>,
    snapshot_cache: SnapshotCache,
    /// The warnings of all the assets, one to a line.
    warnings: String,
}

/// A cached texture of the disk or of an object.
type LoadedTexture = Loaded<(TextureSource, TextureMapping), Texture>;

/// The assets that shading needs for one picture.
#[derive(Clone)]
pub(crate) struct Resources {
    /// The panorama, at a resolution that is enough for the picture.
    pub sky: Option<Arc<Texture>>,
    /// The textures of the disk and the objects, by the scene keys that name them.
    pub textures: Vec<(&'static str, Arc<Texture>)>,
    pub stars: Option<Starfield>,
    /// The cells of a GRMHD snapshot, with its mass unit.
    pub snapshot: Option<ScaledSnapshot>,
}

impl Default for Assets {
    /// An empty set, which will load from the operating system's files.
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
    /// Loads what a look needs, from the operating system's files.
    pub fn load(look: &Look) -> Result<Self, LoadError> {
        Self::default().reload(look)
    }

    /// An empty set, which will [load](Self::reload) from `files`.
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

    /// Like [`from_files`](Self::from_files), for a web page that fetches `textures/milky-way.jpg` and
    /// `milky-way-2.jpg` itself, and passes them in that order. The program is then a megabyte smaller. With `None`,
    /// the Milky Way has a quarter of its full width.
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

    /// A clone that will load any further assets from `files`. Those that are already loaded are matched by path alone,
    /// and are not read again.
    pub fn with_files(&self, files: impl Resolver + 'static) -> Self {
        Self { files: Arc::new(files), ..self.clone() }
    }

    /// Returns the assets that a look needs. Those that `self` already has are shared, and the rest are loaded.
    pub fn reload(&self, look: &Look) -> Result<Self, LoadError> {
        let (Look { sky: Sky { texture, frame, .. }, stars, matter, .. }, files) =
            (look, &*self.files);
        let catalog = (stars.catalog != Catalog::None)
            .then(|| (stars.catalog.clone(), stars.columns.clone(), *frame));
        let lut = load_cached(&self.lut, look.lut.clone(), |path| load_lut(files, path))?;
        let (sky, loaded_stars) = rayon::join(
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
        let (sky, catalog_stars) = (sky?, loaded_stars?);
        let mut textures: Vec<(_, Arc<Loaded<_, _>>)> = Vec::new();
        for (key, source, mapping) in matter.textures() {
            let (wanted, mut known) = ((source, mapping), self.textures.iter().chain(&textures));
            let old = known.find(|(_, old)| old.source == wanted).map(|(_, old)| old.clone());
            let loaded = load_cached(&old, Some(wanted), |(source, _)| {
                load_texture(files, source, key, mapping)
            })?;
            textures.extend(loaded.map(|loaded| (key, loaded)));
        }
        // The density of faint stars follows the Milky Way's brightness, even under another panorama.
        let faint_key = (stars.faint > 0).then_some((stars.faint, stars.seed, *frame));
        let faint_stars = load_cached(&self.faint_stars, faint_key, |&(count, seed, frame)| {
            let milky_way = match sky.as_ref().filter(|sky| sky.source == TextureSource::MilkyWay) {
                Some(sky) => sky.value.clone(),
                None => Panorama::load(&TextureSource::MilkyWay, files, None)?.0.into(),
            };
            Ok((FaintStars::new(count, seed, milky_way.coarse(), frame), None))
        })?;
        let snapshot_cache = self.snapshot_cache.reload(files, matter.plasma.as_ref())?;
        let warnings = (sky.iter().map(|sky| &sky.warning))
            .chain(catalog_stars.iter().map(|stars| &stars.warning))
            .chain(textures.iter().map(|(_, texture)| &texture.warning));
        // Several objects may share one texture.
        let mut seen = HashSet::new();
        let warnings =
            Vec::from_iter(warnings.flatten().filter(|&text| seen.insert(text)).cloned());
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

    /// Warnings for the user about the files that were loaded, one to a line, if there are any.
    pub fn warning(&self) -> Option<&str> {
        Some(&*self.warnings).filter(|warnings| !warnings.is_empty())
    }

    /// The mass unit in grams that scales the density of any GRMHD snapshot. It is given, or fitted to `plasma.flux`.
    pub fn mass_unit(&self) -> Option<f64> {
        Some(self.snapshot()?.mass_unit)
    }

    /// The files that assets are loaded from.
    pub(crate) fn files(&self) -> &dyn Resolver {
        &*self.files
    }

    pub(crate) fn snapshot(&self) -> Option<ScaledSnapshot> {
        self.snapshot_cache.scaled_snapshot()
    }

    /// A clone without the panorama and the stars.
    pub(crate) fn without_sky(&self) -> Self {
        Self { sky: None, catalog_stars: None, faint_stars: None, ..self.clone() }
    }

    /// Whether there is neither a panorama nor any star.
    pub(crate) fn has_no_sky(&self) -> bool {
        self.sky.is_none() && self.stars().is_none()
    }

    /// The panorama as far as it is decoded without more work, which may lack its finest detail.
    pub(crate) fn coarse_sky(&self) -> Option<&Texture> {
        Some(self.sky.as_ref()?.value.coarse())
    }

    pub(crate) fn stars(&self) -> Option<Starfield> {
        let catalog =
            self.catalog_stars.as_ref().map(|stars| stars.value.clone()).unwrap_or_default();
        let faint = self.faint_stars.as_ref().map(|faint| faint.value.clone());
        (!catalog.is_empty() || faint.is_some()).then_some(Starfield { catalog, faint })
    }

    pub(crate) fn lut(&self) -> Option<Arc<Lut>> {
        self.lut.as_ref().map(|lut| lut.value.clone())
    }

    /// The assets for a picture with the camera and the size in `optics`. This may decode the Milky Way at its full
    /// size.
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

/// Reads a star catalog, and indexes its stars by brightness and by position.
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
