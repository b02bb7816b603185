//! The output file of the commands that write a CSV table, a plot or a camera file. Rendered images go through
//! [`Target`](crate::output::Target) instead.

use std::path::Path;

use super::{Failure, interrupt};
use crate::output::{DeliveryError, Destination};
use crate::scene::Animation;

/// Prepares to write `path`, so that a bad name is refused before any long work. Returns the destination, a path that
/// is known to be writable, and which of `extensions` the name has. It refuses to overwrite any file that the animation
/// is made from. `DeliveryError::refused` is the error for an output that cannot be written.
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
