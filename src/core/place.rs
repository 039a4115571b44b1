//! Source files, and places in them.

#[derive(Debug, Clone, PartialEq)]
pub struct SourceFile {
    /// The name that javac wants, such as `Race.java`, whatever the file was saved as. Unique in its submission.
    pub name: String,
    /// Where it lies in the folder or archive, with `/` between the parts.
    pub saved_as: String,
    /// Decoded, with `\n` line ends.
    pub text: String,
}

/// A line of a source file or a transcript, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// A [`SourceFile::name`].
    pub file: String,
    pub line: u32,
}
