//! The program's output: results on standard output, messages on standard error, and the exit status of a failure.

use std::io::{self, Write};

use crate::output::DeliveryError;
use crate::raster::OutOfMemory;
use crate::render::RenderError;
use crate::scene::{Report, printable};

/// Why the program stops early. It is displayed as the whole error message.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A mistake in the scene file. The report quotes the line, and says what would work.
    #[error(transparent)]
    Scene(#[from] Report),
    /// A mistake in the arguments, or a request that cannot be met.
    #[error("error: {0}")]
    Argument(String),
    #[error("error: {0}")]
    Memory(#[from] OutOfMemory),
    #[error("error: {0}")]
    Io(#[from] io::Error),
    /// A GPU that is missing or has failed.
    #[error("error: {0}\n  = help: --device cpu needs no GPU")]
    Device(String),
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Scene(report) => report.into(),
            RenderError::Memory(error) => error.into(),
            RenderError::Device(reason) => Self::Device(reason),
            other => io::Error::from(other).into(),
        }
    }
}

/// A *delivery* is a job that renders pictures and writes their files.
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

    /// Prints the error, and returns the exit status: 2 for the user's mistake, and 1 for any other failure.
    pub fn report(self) -> u8 {
        let status = match &self {
            // The reader of a pipe, such as `head`, has all that it wants. That is no failure.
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

/// Writes a line to standard error, with its control characters made harmless. A failure to write is ignored, since
/// there is nowhere left to report it.
pub fn print_message(message: impl ToString) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}
