use std::fmt;
use std::path::PathBuf;

/// What became of a saved file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Report {
    /// The running program shows the file's literals.
    #[non_exhaustive]
    Applied {
        /// The file.
        path: PathBuf,
        /// How many literals this save changed.
        literals: usize,
    },
    /// The running program cannot show this edit.
    #[non_exhaustive]
    NeedsRebuild {
        /// The file.
        path: PathBuf,
        /// The line of the first such change.
        line: usize,
        /// Why not.
        reason: String,
    },
}

/// Names the file without its folder, to fit a status line.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Applied { path, .. } | Self::NeedsRebuild { path, .. }) = self;
        let file = path.file_name().unwrap_or_default().display();
        match self {
            Self::Applied { literals: 1, .. } => write!(f, "{file}: 1 literal updated"),
            Self::Applied { literals, .. } => write!(f, "{file}: {literals} literals updated"),
            Self::NeedsRebuild { line, reason, .. } => {
                write!(f, "{file}:{line}: rebuild needed: {reason}")
            }
        }
    }
}
