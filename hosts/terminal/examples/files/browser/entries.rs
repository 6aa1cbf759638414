//! The list of a folder's entries.

use std::ops::Range;

use reprise::{State, clone, composable};
use reprise_terminal::{
    Align, Cx, Focus, KeyCode, KeyEvent, Modifier, Scroll, Span, Style, THEME, boxed, lazy_list,
    row, scrollbar, styled_text, text,
};
use unicode_segmentation::UnicodeSegmentation;

use super::files::{Kind, fold};
use super::listing::{Shared, View};
use super::parts::{moved, notice, plain};
use super::{Place, format};

#[composable]
pub(super) fn entry_list(
    cx: &mut Cx,
    view: &Shared<View>,
    here: &Place,
    focus: &Focus,
    selected: &State<Option<usize>>,
    place: &State<Place>,
) {
    let scroll = cx.remember(Scroll::default);
    cx.remember(|| {
        let start_on = here.start_on.as_deref();
        selected
            .set(start_on.and_then(|name| view.entries.iter().position(|it| *it.name == *name)));
    });
    let on_key = clone!(view, scroll, folder = here.folder, move |key: KeyEvent| {
        let Some(row) = view.row_of(selected.get()) else {
            return false;
        };
        let opens =
            matches!(plain(key), Some(KeyCode::Enter | KeyCode::Right | KeyCode::Char('l')));
        if let Some(row) = moved(key, row, scroll.page(), view.ids.len()) {
            selected.set(Some(view.ids[row]));
        } else if opens && view.entry(row).is_folder() {
            place.set(Place::inside(&folder.join(&*view.entry(row).name)));
        } else {
            return false;
        }
        true
    });

    if view.entries.is_empty() {
        notice(cx, "Empty folder", focus);
    } else if view.ids.is_empty() {
        notice(cx, "No name matches", focus);
    } else {
        row(cx, modifier = Modifier::new().weight(1).focus(focus).on_key(on_key), |cx| {
            lazy_list(
                cx,
                &scroll,
                view.ids.len(),
                modifier = Modifier::new().weight(1),
                key = clone!(view, move |row| view.ids[row]),
                follow = clone!(view, move || view.row_of(selected.get())),
                clone!(view, move |cx: &mut Cx, row| entry_row(cx, &view, row, selected)),
            );
            scrollbar(cx, &scroll);
        });
    }
    position(cx, view, selected);
}

#[composable]
fn entry_row(cx: &mut Cx, view: &Shared<View>, index: usize, selected: &State<Option<usize>>) {
    let (theme, entry) = (cx.local(&THEME), view.entry(index));
    let (style, size) = match entry.kind {
        Kind::Folder => (Style::new().fg(theme.accent).bold(), String::new()),
        Kind::File { size } => (Style::new(), format::size(size)),
        Kind::Special => (Style::new().italic(), "special".into()),
        Kind::Unknown => (Style::new().fg(theme.muted), "?".into()),
    };
    let name = entry.name.to_string_lossy();
    let found = matched(&name, &view.filter).unwrap_or_default();
    let spans = [
        Span::raw(name[..found.start].to_owned()),
        Span::styled(name[found.clone()].to_owned(), Style::new().fg(theme.highlight).bold()),
        Span::raw(name[found.end..].to_owned() + entry.mark()),
    ];
    let age = entry.modified.map(format::age).unwrap_or_default();

    // Read in draw, so that moving the selection runs no row.
    let highlight = clone!(view, move || match view.row_of(selected.get()) {
        Some(row) if row == index => Style::new().bg(theme.selection),
        _ => Style::new(),
    });
    row(cx, modifier = Modifier::new().padding(1, 0).style_with(highlight), |cx| {
        styled_text(cx, &spans, modifier = Modifier::new().weight(1).style(style));
        let details = Modifier::new().width(16).color(theme.muted);
        text(cx, &format!("{size:>8}{age:>8}"), modifier = details);
    });
}

/// Where `name` holds the folded `filter`. Folding can change the length of a letter.
fn matched(name: &str, filter: &str) -> Option<Range<usize>> {
    let start = fold(name).find(filter)?;
    let unfolded = |offset| {
        let mut folded = 0;
        let is_past = |&(_, letter): &(usize, &str)| {
            let before = folded;
            folded += fold(letter).len();
            before >= offset
        };
        let found = name.grapheme_indices(true).find(is_past);
        found.map_or(name.len(), |(index, _)| index)
    };
    Some(unfolded(start)..unfolded(start + filter.len()))
}

#[composable]
fn position(cx: &mut Cx, view: &Shared<View>, selected: &State<Option<usize>>) {
    let number = view.row_of(selected.get()).map_or(0, |row| row + 1);
    let [number, shown, all] = [number, view.ids.len(), view.entries.len()].map(format::count);
    let label = match &*view.filter {
        "" => format!("{number} of {all}"),
        _ => format!("{number} of {shown} matching, {all} in all"),
    };
    let line = Modifier::new().height(1).padding(2, 0).color(cx.local(&THEME).muted);
    boxed(cx, modifier = line, |cx| {
        text(cx, &label, modifier = Modifier::new().align(Align::End, Align::Start));
    });
}
