//! A cache of one entry, by which an asset is loaded again only when the settings that it came from change.

use std::sync::Arc;

use super::error::LoadError;

/// Something loaded, and what it was loaded from.
#[derive(Debug)]
pub struct Loaded<K, V> {
    pub source: K,
    pub value: Arc<V>,
    /// What its user should be told about it.
    pub warning: Option<String>,
}

/// Something that has just been loaded, and any warning about it.
pub type LoadResult<V> = Result<(V, Option<String>), LoadError>;

/// Where one thing is kept, if a look needs it. It is loaded again only when its source changes.
pub type CacheSlot<K, V> = Option<Arc<Loaded<K, V>>>;

/// What is `wanted`, from an `old` slot if that holds it.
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
