//! The files that the user has given the web page, held in memory for the `kerr_render` library to read.
//!
//! A browser does not reveal a file's folder, so a path in a scene is resolved by its file name alone. Each WebAssembly
//! instance, the page's and every worker's, has its own copy.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use kerr_render::assets::{Assets, Contents, Resolver};
use wasm_bindgen::prelude::*;

/// The contents of each file, by its name.
fn user_files() -> MutexGuard<'static, BTreeMap<PathBuf, Arc<[u8]>>> {
    static USER_FILES: Mutex<BTreeMap<PathBuf, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
    USER_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds or replaces a file, or removes it if `bytes` is absent.
#[wasm_bindgen(js_name = setFile)]
pub fn set_file(name: &str, bytes: Option<Vec<u8>>) {
    match bytes {
        Some(bytes) => user_files().insert(name.into(), bytes.into()),
        None => user_files().remove(Path::new(name)),
    };
}

static MILKY_WAY: OnceLock<[Vec<u8>; 2]> = OnceLock::new();

/// Supplies the built-in Milky Way panorama as JPEGs at full and at half size, which the page fetches after it has shown
/// its first render. Only the first call has an effect.
#[wasm_bindgen(js_name = setMilkyWay)]
pub fn set_milky_way(full: Vec<u8>, half: Vec<u8>) {
    MILKY_WAY.get_or_init(|| [full, half]);
}

/// An empty cache of a scene's assets, such as textures and star catalogs. It will load from the user's files, and from
/// the Milky Way's JPEGs if the page has downloaded them.
pub fn assets() -> Assets {
    Assets::from_downloads(UserFiles, MILKY_WAY.get().map(|[full, half]| [&full[..], &half[..]]))
}

/// The scene key (a setting's dotted TOML path) that a dropped file is most likely meant for, judged by its extension.
#[wasm_bindgen(js_name = guessKeyForFile)]
pub fn guess_key_for_file(name: &str) -> Option<String> {
    let key = match Path::new(name).extension()?.to_ascii_lowercase().to_str()? {
        "bmp" | "exr" | "gif" | "hdr" | "jpeg" | "jpg" | "png" | "ppm" | "qoi" | "tga" | "tif"
        | "tiff" | "webp" => "sky.texture",
        "csv" | "dat" | "ecsv" | "gz" | "tsv" | "txt" => "stars.catalog",
        "cube" => "film.lut",
        // These hold a camera's motion, which the scene's table `[move]` imports.
        "chan" | "glb" | "gltf" => "move.file",
        _ => return None,
    };
    Some(key.into())
}

/// Resolves a scene's paths to the files from [`set_file`]. `Contents` is a buffered, seekable reader.
pub struct UserFiles;

impl Resolver for UserFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
        Ok(self.keep(path)?)
    }

    /// Opens a file as a reader that may outlive this resolver.
    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        let bytes = path.file_name().and_then(|name| user_files().get(Path::new(name)).cloned());
        Ok(Box::new(Cursor::new(
            bytes.ok_or_else(|| io::Error::other("drop that file on the picture"))?,
        )))
    }

    /// Lists all the user's files, whatever the folder, since dropped files have no folders.
    fn names(&self, _: &Path) -> Vec<PathBuf> {
        user_files().keys().cloned().collect()
    }
}
