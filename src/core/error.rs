//! Why no report could be made. A student's fault is never an error: it is a finding.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A wrong call, or input that is no submission. Exit code 2.
    #[error("{0}")]
    Input(String),
    /// The checker or the machine failed. Exit code 3.
    #[error("{0}")]
    Machine(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error::Machine(error.to_string())
    }
}
