//! Where a table, a figure or a camera is written.

use std::path::Path;

use super::{Failure, interrupt};
use crate::output::{DeliveryError, Destination};
use crate::scene::Animation;

/// A place for a file with one of these extensions, and which one that is.
pub fn reserve<'a>(
    path: &Path,
    extensions: &[&'a str],
    animation: &Animation,
) -> Result<(Destination, &'a str), Failure> {
    let given = path.extension().unwrap_or_default();
    let Some(extension) = extensions.iter().find(|known| given.eq_ignore_ascii_case(known)) else {
        let reason = format!("its name must end in .{}", extensions.join(" or ."));
        return Err(DeliveryError::refused(path, reason).into());
    };
    interrupt::clean_up_on_signal();
    let destination = Destination::replacing(path, &animation.inputs());
    Ok((destination.map_err(|error| DeliveryError::refused(path, error))?, extension))
}
