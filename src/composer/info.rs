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
        }
    }
}
