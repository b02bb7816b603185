//! What the program says, and how it ends.

use std::io::{self, Write};

use crate::output::DeliveryError;
use crate::raster::OutOfMemory;
use crate::render::RenderError;
use crate::scene::{Report, printable};

/// Why the program stops early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Scene(#[from] Report),
    #[error("error: {0}")]
    Argument(String),
    #[error("error: {0}")]
    Memory(#[from] OutOfMemory),
    #[error("error: {0}")]
    Io(#[from] io::Error),
    #[error("error: {0}\n  = help: --device cpu needs no GPU")]
    Device(String),
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Scene(report) => report.into(),
            RenderError::Memory(refusal) => refusal.into(),
            RenderError::Device(reason) => Self::Device(reason),
            other => io::Error::from(other).into(),
        }
    }
}

impl From<DeliveryError> for Failure {
    fn from(error: DeliveryError) -> Self {
        match error {
            DeliveryError::Refused(reason) => Self::Argument(reason),
            DeliveryError::Render(error) => error.into(),
            DeliveryError::Io(error) => error.into(),
        }
    }
}

impl Failure {
    pub fn argument(message: impl ToString) -> Self {
        Self::Argument(message.to_string())
    }

    /// Says what went wrong, and returns the status to exit with.
    pub fn report(self) -> u8 {
        let status = match &self {
            // Whoever was reading has all that they want.
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => return 0,
            Self::Scene(_) | Self::Argument(_) => 2,
            Self::Memory(_) | Self::Io(_) | Self::Device(_) => 1,
        };
        print_message(self);
        status
    }
}

/// Writes a result to standard output.
pub fn print_output(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    Ok(io::stdout().write_all(bytes.as_ref())?)
}

/// Writes a line to standard error. If that is closed, there is no one to tell.
pub fn print_message(message: impl ToString) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}
