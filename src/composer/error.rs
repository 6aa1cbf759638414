use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{fmt, mem};

use super::info::{Info, Site};

type Cause = Arc<dyn std::error::Error + Send + Sync>;

/// What went wrong in a frame, with the composables around it.
///
/// It prints as its message followed by that stack, innermost first.
///
/// ```
/// use reprise::testing::{Host, RecordingTree};
/// use reprise::{Composer, ErrorKind, composable};
///
/// #[composable]
/// fn avatar(cx: &mut Composer<RecordingTree>) {
///     cx.fail("no such user");
/// }
///
/// let error = Host::unstarted(avatar).try_frame().unwrap_err();
/// assert_eq!((error.kind(), error.message()), (ErrorKind::Failed, "no such user"));
/// assert_eq!(error.stack()[0].name(), "avatar");
/// ```
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    cause: Option<Cause>,
    stack: Vec<StackFrame>,
    others: Vec<Error>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A composable, an effect, a task or a destructor panicked.
    Panic,
    /// A composable called [`fail`](crate::Composer::fail), or a task returned an error.
    Failed,
    /// The applier, or a closure that makes or sets a node, panicked. The state of that
    /// composition's nodes is unknown, so all that is left to do is to dispose it.
    Poisoned,
    /// A call was made at a time when it cannot work. Nothing was changed by it.
    Misuse,
}

/// One composable in the stack of an [`Error`].
#[derive(Clone, Copy, Debug)]
pub struct StackFrame {
    info: &'static Info,
    call: Option<Site>,
}

impl Error {
    /// A stack is cut off after this many of its innermost composables.
    pub(super) const MAX_STACK: usize = 128;

    /// What kind of fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message alone, without the stack.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The composables around the fault, innermost first, at most 128. Inline composables are
    /// listed only if they were running.
    pub fn stack(&self) -> &[StackFrame] {
        &self.0.stack
    }

    /// The further errors of the same frame, or of the same boundary's content.
    pub fn others(&self) -> &[Error] {
        &self.0.others
    }

    /// The error that was given to [`fail`](crate::Composer::fail), if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.cause.as_deref()?.downcast_ref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Arc::new(Details {
            kind,
            message,
            cause: None,
            stack: Vec::new(),
            others: Vec::new(),
        }))
    }

    #[cold]
    pub(super) fn misuse(message: &str) -> Self {
        Self::new(ErrorKind::Misuse, message)
    }

    #[cold]
    pub(crate) fn failed(cause: Box<dyn std::error::Error + Send + Sync>) -> Self {
        Self::new(ErrorKind::Failed, cause.to_string())
            .edit(|details| details.cause = Some(cause.into()))
    }

    #[cold]
    pub(crate) fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        Self::new(ErrorKind::Panic, panic_message(payload))
    }

    #[cold]
    pub(super) fn from_applier_panic(payload: Box<dyn Any + Send>) -> Self {
        Self::new(ErrorKind::Poisoned, format!("the applier panicked: {}", panic_message(payload)))
    }

    #[cold]
    pub(super) fn poisoned_by(cause: Self) -> Self {
        let message = format!("this composition can only be disposed, because {}", cause.message());
        Self::new(ErrorKind::Poisoned, message)
    }

    pub(super) fn with_stack(self, stack: Vec<StackFrame>) -> Self {
        self.edit(|details| details.stack = stack)
    }

    /// The first error, carrying the rest.
    #[cold]
    pub(crate) fn join(mut errors: impl Iterator<Item = Self>) -> Option<Self> {
        Some(errors.next()?.edit(|details| details.others.extend(errors)))
    }

    fn edit(mut self, edit: impl FnOnce(&mut Details)) -> Self {
        edit(Arc::make_mut(&mut self.0));
        self
    }
}

pub(crate) fn panic_message(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    let message = text.unwrap_or("a panic without a message").to_owned();
    discard_panic(payload);
    message
}

/// A payload's destructor may panic too. That payload is leaked, or there might be no end.
#[cold]
pub(crate) fn discard_panic(payload: Box<dyn Any + Send>) {
    catch_unwind(AssertUnwindSafe(|| drop(payload))).unwrap_or_else(mem::forget);
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        self.stack().iter().try_for_each(|frame| write!(f, "\n    in {frame}"))?;
        self.others().iter().try_for_each(|other| write!(f, "\nand also: {other}"))
    }
}

/// The kind and then the text of `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        // The cause's own text is already the message.
        self.0.cause.as_deref()?.source()
    }
}

impl StackFrame {
    pub(super) fn new(info: &'static Info, call: Option<Site>) -> Self {
        Self { info, call }
    }

    /// The composable's name.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// The file of its call, or of its definition if the call has been removed.
    pub fn file(&self) -> &'static str {
        self.call.map_or(self.info.file, |call| call.file())
    }

    /// The line in [`file`](Self::file).
    pub fn line(&self) -> u32 {
        self.call.map_or(self.info.line, |call| call.line())
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}:{}", self.name(), self.file(), self.line())
    }
}
