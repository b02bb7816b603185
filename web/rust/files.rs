//! The files that the user has given the page. A browser does not say where they were, so each is known by its name alone.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use kerr_render::assets::{Assets, Contents, Resolver};
use wasm_bindgen::prelude::*;

fn given() -> MutexGuard<'static, BTreeMap<PathBuf, Arc<[u8]>>> {
    static GIVEN: Mutex<BTreeMap<PathBuf, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
    GIVEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds or replaces a file, or without bytes takes it away.
#[wasm_bindgen(js_name = giveFile)]
pub fn give_file(name: &str, bytes: Option<Vec<u8>>) {
    match bytes {
        Some(bytes) => given().insert(name.into(), bytes.into()),
        None => given().remove(Path::new(name)),
    };
}

static MILKY_WAY: OnceLock<[Vec<u8>; 2]> = OnceLock::new();

/// Gives it the Milky Way's two larger JPEGs, which the first picture does not wait for.
#[wasm_bindgen(js_name = giveSky)]
pub fn give_sky(whole: Vec<u8>, half: Vec<u8>) {
    MILKY_WAY.get_or_init(|| [whole, half]);
}

/// None are loaded yet.
pub fn assets() -> Assets {
    Assets::from_downloads(Files, MILKY_WAY.get().map(|[whole, half]| [&whole[..], &half[..]]))
}

/// The key that a file with this name is most likely meant for.
#[wasm_bindgen(js_name = keyOfFile)]
pub fn key_of_file(name: &str) -> Option<String> {
    let key = match Path::new(name).extension()?.to_ascii_lowercase().to_str()? {
        "bmp" | "exr" | "gif" | "hdr" | "jpeg" | "jpg" | "png" | "ppm" | "qoi" | "tga" | "tif"
        | "tiff" | "webp" => "sky.texture",
        "csv" | "dat" | "ecsv" | "gz" | "tsv" | "txt" => "stars.catalog",
        "cube" => "film.lut",
        "chan" | "glb" | "gltf" => "move.file",
        _ => return None,
    };
    Some(key.into())
}

pub struct Files;

impl Resolver for Files {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
        Ok(self.keep(path)?)
    }

    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        let bytes = path.file_name().and_then(|name| given().get(Path::new(name)).cloned());
        Ok(Box::new(Cursor::new(
            bytes.ok_or_else(|| io::Error::other("drop that file on the picture"))?,
        )))
    }

    fn names(&self, _: &Path) -> Vec<PathBuf> {
        given().keys().cloned().collect()
    }
}
