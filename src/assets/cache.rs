//! A cache of one entry, by which an asset, such as a texture, is loaded again only when the settings that it came from
//! change.

use std::sync::Arc;

use super::error::LoadError;

/// A loaded asset, and the settings that it was loaded from.
#[derive(Debug)]
pub struct Loaded<K, V> {
    /// The cache's key, such as a path.
    pub source: K,
    pub value: Arc<V>,
    /// A warning for the user about the asset.
    pub warning: Option<String>,
}

/// What a loader returns: the asset, and any warning about it.
pub type LoadResult<V> = Result<(V, Option<String>), LoadError>;

/// The cache for one asset, which is `None` if the scene needs none.
pub type CacheSlot<K, V> = Option<Arc<Loaded<K, V>>>;

/// The slot for the `wanted` source: the `old` one if it has that source, and otherwise a new one from `load`.
pub fn load_cached<K: PartialEq, V>(
    old: &CacheSlot<K, V>,
    wanted: Option<K>,
    load: impl FnOnce(&K) -> LoadResult<V>,
) -> Result<CacheSlot<K, V>, LoadError> {
    match (old, wanted) {
        (_, None) => Ok(None),
        (Some(loaded), Some(source)) if loaded.source == source => Ok(old.clone()),
        (_, Some(source)) => {
            let (value, warning) = load(&source)?;
            Ok(Some(Arc::new(Loaded { source, value: Arc::new(value), warning })))
        }
    }
}
