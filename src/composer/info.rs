use std::panic::Location;

/// The place in the source where something is called.
pub type Site = &'static Location<'static>;

/// What is known of a composable before it runs. There is one `static` for each.
#[derive(Debug)]
pub struct Info {
    /// The function's name.
    pub name: &'static str,
    /// The path of its module.
    pub module: &'static str,
    /// The file that defines it.
    pub file: &'static str,
    /// The line of its definition.
    pub line: u32,
    /// How it runs.
    pub kind: Kind,
    /// The names of its parameters, without the composer.
    pub parameters: &'static [&'static str],
}

/// How a composable runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// In a scope of its own, and only when an argument or something that it read has changed.
    Skippable,
    /// In a scope of its own, and also whenever its caller runs.
    NoSkip,
    /// In its caller's scope, for this reason.
    Inline(&'static str),
    /// It is the scope in which a closure parameter is called.
    Content,
    /// It is a scope that the runtime makes by itself.
    BuiltIn,
}

impl Info {
    /// Describes a restart scope that the runtime makes by itself.
    #[track_caller]
    pub(crate) const fn built_in(name: &'static str) -> Self {
        let site = Location::caller();
        Self {
            name,
            module: "reprise",
            file: site.file(),
            line: site.line(),
            kind: Kind::BuiltIn,
            parameters: &[],
        }
    }
}
