//! The start of the selected file or folder.

use std::io;
use std::path::Path;
use std::sync::Arc;

use reprise::{State, clone, composable};
use reprise_terminal::{
    Cx, Focus, KeyEvent, Modifier, Scroll, Span, Style, THEME, lazy_list, row, scrollbar,
    styled_text, text, text_width,
};

use super::background::in_background;
use super::files::{Files, sort_by_name};
use super::format;
use super::listing::{Shared, View};
use super::parts::{centred, moved, pane};

const MOST_TEXT: usize = 256_000;
const MOST_BINARY: usize = 4000;
const MOST_ENTRIES: usize = 500;
/// More than any pane is wide.
const MOST_CHARS_IN_A_LINE: usize = 1000;
const BYTES_IN_A_LINE: usize = 8;
const TAB_WIDTH: usize = 4;

#[derive(Debug, Default, PartialEq)]
struct Preview {
    title: String,
    /// What the lines are, or else why there are none.
    remark: String,
    /// Each with what goes in the margin.
    lines: Vec<(String, String)>,
}

#[composable]
pub(super) fn preview(
    cx: &mut Cx,
    files: &Arc<dyn Files>,
    folder: &Path,
    view: Option<Shared<View>>,
    selected: &State<Option<usize>>,
) {
    let entry = view.as_ref().and_then(|view| Some(view.entry(view.row_of(selected.get())?)));
    let files = files.clone();
    let loaded: State<Arc<Preview>> =
        in_background(cx, (folder, entry), move |(folder, entry), job| {
            let preview = entry.map(|entry| {
                let path = folder.join(&*entry.name);
                let read = if entry.is_folder() { of_folder } else { of_file };
                let (remark, lines) =
                    read(&*files, &path).unwrap_or_else(|error| (error.to_string(), vec![]));
                Preview { title: entry.name.display().to_string(), remark, lines }
            });
            job.publish(Arc::new(preview.unwrap_or_default()));
        });
    preview_pane(cx, &loaded.get());
}

#[composable]
fn preview_pane(cx: &mut Cx, preview: &Arc<Preview>) {
    let (theme, focus) = (cx.local(&THEME), cx.remember(Focus::default));
    let scroll = cx.remember_with(preview, |_| Scroll::default());
    let count = preview.lines.len();
    let on_key = clone!(scroll, move |key: KeyEvent| {
        let top = moved(key, scroll.top(), scroll.page(), count);
        top.inspect(|&top| scroll.scroll_to(top)).is_some()
    });
    pane(cx, focus.is_held(), Modifier::new().focus(&focus).on_key(on_key), |cx| {
        row(cx, modifier = Modifier::new().height(1).padding(1, 0).gap(2), |cx| {
            text(
                cx,
                &preview.title,
                modifier = Modifier::new().weight(1).style(Style::new().bold()),
            );
            if count > 0 {
                text(cx, &preview.remark, modifier = Modifier::new().color(theme.muted));
            }
        });
        if count == 0 {
            return centred(cx, Modifier::new(), |cx| text(cx, &preview.remark));
        }
        let preview = preview.clone();
        row(cx, modifier = Modifier::new().weight(1), |cx| {
            lazy_list(
                cx,
                &scroll,
                count,
                modifier = Modifier::new().weight(1),
                move |cx, index| {
                    let (margin, line) = preview.lines[index].clone();
                    styled_text(cx, &[Span::styled(margin, theme.outline), Span::raw(line)]);
                },
            );
            scrollbar(cx, &scroll);
        });
    });
}

type Contents = io::Result<(String, Vec<(String, String)>)>;

fn of_folder(files: &dyn Files, path: &Path) -> Contents {
    let mut entries = (files.list(path)?.take(MOST_ENTRIES + 1)).collect::<io::Result<Vec<_>>>()?;
    let remark = match entries.len() {
        0 => "Empty folder".into(),
        1 => "1 entry".into(),
        count @ ..=MOST_ENTRIES => format!("{count} entries"),
        _ => format!("{MOST_ENTRIES} of its entries"),
    };
    entries.truncate(MOST_ENTRIES);
    sort_by_name(&mut entries);
    let names = entries.iter().map(|entry| format!("{}{}", entry.name.display(), entry.mark()));
    Ok((remark, names.map(|name| (" ".into(), name)).collect()))
}

fn of_file(files: &dyn Files, path: &Path) -> Contents {
    let bytes = files.read(path, MOST_TEXT as u64 + 1)?;
    let (kind, limit, lines): (_, _, fn(&[u8]) -> _) = match bytes.contains(&0) {
        true => ("binary", MOST_BINARY, hex_lines),
        false => ("text", MOST_TEXT, text_lines),
    };
    let remark = match bytes.len() {
        0 => "Empty file".into(),
        length if length <= limit => kind.into(),
        _ => format!("{kind}, first {}", format::size(limit as u64)),
    };
    Ok((remark, lines(&bytes[..bytes.len().min(limit)])))
}

fn text_lines(bytes: &[u8]) -> Vec<(String, String)> {
    let text = String::from_utf8_lossy(bytes);
    let digits = text.lines().count().to_string().len();
    let numbered = |(number, line)| (format!(" {number:digits$}  "), expand_tabs(line));
    (1..).zip(text.lines()).map(numbered).collect()
}

fn expand_tabs(line: &str) -> String {
    let shown = String::from_iter(line.chars().take(MOST_CHARS_IN_A_LINE));
    let pad = |part: &str| match part.strip_suffix('\t') {
        Some(text) => text.to_owned() + &" ".repeat(TAB_WIDTH - text_width(text) % TAB_WIDTH),
        None => part.to_owned(),
    };
    shown.split_inclusive('\t').map(pad).collect()
}

fn hex_lines(bytes: &[u8]) -> Vec<(String, String)> {
    let line = |(offset, bytes): (usize, &[u8])| {
        let hex = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x} ")));
        let letter = |&byte: &u8| {
            if byte.is_ascii_graphic() { byte.into() } else { '·' }
        };
        let (letters, width) = (String::from_iter(bytes.iter().map(letter)), 3 * BYTES_IN_A_LINE);
        (format!(" {offset:04x}  "), format!("{hex:width$} {letters}"))
    };
    (0..).step_by(BYTES_IN_A_LINE).zip(bytes.chunks(BYTES_IN_A_LINE)).map(line).collect()
}
