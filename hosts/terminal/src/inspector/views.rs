//! What the panel can show, as lines of text.

use reprise::inspect::{Cause, Inspector, Kind, Node};

use crate::{Color, Span, Theme};

/// The panel is outside the composition, and so outside any provider of a theme.
pub(super) const THEME: Theme = Theme::DARK;
/// Deeper levels would push the names off the screen.
const MAX_INDENT: usize = 30;

type Line = Vec<Span<'static>>;

#[derive(Clone, Copy, Debug)]
pub(super) enum View {
    /// The tree of restart scopes.
    Scopes,
    /// The same with the inline calls.
    Calls,
    /// The latest first.
    Runs,
    Stability,
}

impl View {
    pub(super) const ALL: [Self; 4] = [Self::Scopes, Self::Calls, Self::Runs, Self::Stability];

    /// Runs with a number above `fresh_after` stand out.
    pub(super) fn lines(self, inspector: &Inspector, fresh_after: u64) -> Vec<Line> {
        let plain = |text: &str| text.lines().map(|line| vec![line.to_owned().into()]).collect();
        match self {
            Self::Scopes | Self::Calls => match inspector.outline() {
                Ok(outline) => self.tree(outline.nodes(), fresh_after),
                Err(error) => plain(error.message()),
            },
            Self::Runs => (inspector.recent_runs().iter().rev())
                .map(|run| {
                    let color = color_of(Some(run.number), fresh_after);
                    let name = format!("{} {}", run.number, run.info.name);
                    vec![Span::styled(name, color), because(&run.causes)]
                })
                .collect(),
            Self::Stability => plain(&inspector.stability().to_string()),
        }
    }

    fn tree(self, nodes: &[Node], fresh_after: u64) -> Vec<Line> {
        let is_shown = |node: &&Node| matches!(self, Self::Calls) || !is_inline(node);
        // The depths of the shown nodes around the next one.
        let mut around = Vec::new();
        let line = |node: &Node| {
            while around.pop_if(|depth| *depth >= node.depth).is_some() {}
            let indent = " ".repeat(around.len().min(MAX_INDENT));
            around.push(node.depth);
            node_line(node, &indent, fresh_after)
        };
        nodes.iter().filter(is_shown).map(line).collect()
    }
}

/// The arguments come last, since they are the most likely to run off the screen.
fn node_line(node: &Node, indent: &str, fresh_after: u64) -> Line {
    let (name, color) = (node.info.name, color_of(node.last_run, fresh_after));
    let skips = match is_inline(node) {
        true => "inline".to_owned(),
        false => format!("skipped {}", node.skips),
    };
    let counts = format!("  ran {}, {skips}, {:.0?}", node.runs, node.time);
    let given = node.parameters.iter().filter(|it| it.is_given);
    vec![
        Span::styled(format!("{indent}{name}"), color),
        Span::styled(counts, THEME.muted),
        because(&node.causes),
        Span::styled(String::from_iter(given.map(|it| format!("  {it}"))), THEME.muted),
    ]
}

fn is_inline(node: &Node) -> bool {
    matches!(node.kind, Kind::Inline(_))
}

fn color_of(run: Option<u64>, fresh_after: u64) -> Color {
    if run > Some(fresh_after) { THEME.highlight } else { THEME.text }
}

fn because(causes: &[Cause]) -> Span<'static> {
    let briefly = |cause: &Cause| {
        let (what, at) = match cause {
            Cause::State(write) => ("state", write.written_at),
            Cause::Derived(write) => ("derived state", write.written_at),
            Cause::Local(at) => ("local", *at),
            other => return format!("  ← {other}"),
        };
        let file = at.file().rsplit(['/', '\\']).next().unwrap_or_default();
        format!("  ← {what} written at {file}:{}", at.line())
    };
    Span::styled(String::from_iter(causes.iter().map(briefly)), THEME.accent)
}
