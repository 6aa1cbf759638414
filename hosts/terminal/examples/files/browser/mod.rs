//! The browser's screen, and the keys that work all over it.

mod background;
mod entries;
mod files;
mod format;
mod help;
mod listing;
mod parts;
mod preview;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reprise::{Local, State, composable};
use reprise_terminal::{
    Cx, Focus, KeyCode, Modifier, SCREEN, Style, THEME, Theme, column, row, shortcuts, text,
    text_field, text_width,
};

use background::in_background;
use entries::entry_list;
pub(crate) use files::{Entry, Files, Kind};
use listing::{Listing, Order, Shared, View};
use parts::{notice, pane, plain, progress};
use preview::preview;

/// A message for the start of the status line.
pub(crate) static STATUS: Local<Option<String>> = Local::new(|| None);

/// A narrower screen has no room for the preview.
const WIDTH_FOR_PREVIEW: u16 = 70;

/// A folder, and the entry to start on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    folder: PathBuf,
    start_on: Option<OsString>,
}

impl Place {
    pub(crate) fn inside(folder: &Path) -> Self {
        Self { folder: folder.into(), start_on: None }
    }

    /// The folder that holds `path`, starting on it.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        let start_on = path.file_name().map(Into::into);
        Some(Self { folder: path.parent()?.into(), start_on })
    }
}

#[composable]
pub(crate) fn browser(cx: &mut Cx, files: &Arc<dyn Files>, start: &Place, quit: &State<bool>) {
    let place = cx.state(|| start.clone());
    let order = cx.state(Order::default);
    let is_light = cx.state(|| false);
    let shows_help = cx.state(|| false);
    let theme = if is_light.get() { Theme::LIGHT } else { Theme::DARK };
    let page = Modifier::new().color(theme.text).background(theme.background);
    cx.provide(&THEME, theme, |cx| {
        column(cx, modifier = page, |cx| {
            let here = place.get();
            title_bar(cx, &here.folder, order.get());
            // Each folder starts afresh, and leaving one cancels its background work.
            cx.key(here.folder.clone(), |cx| folder(cx, files, &here, &order, &place));
            help::hints(cx);
        });
        if shows_help.get() {
            help::help(cx, &shows_help);
        }
    });
    shortcuts(cx, move |key| {
        match plain(key) {
            Some(KeyCode::Char('q')) => quit.set(true),
            Some(KeyCode::Char('?')) => shows_help.set(true),
            Some(KeyCode::Char('s')) => order.update(Order::next_key),
            Some(KeyCode::Char('r')) => order.update(|order| order.is_reversed ^= true),
            Some(KeyCode::Char('t')) => is_light.update(|is_light| *is_light ^= true),
            Some(KeyCode::Left | KeyCode::Backspace | KeyCode::Char('h')) => {
                let parent = Place::around(&place.read().folder);
                parent.into_iter().for_each(|parent| place.set(parent));
            }
            _ => return false,
        }
        true
    });
}

#[composable]
fn title_bar(cx: &mut Cx, folder: &Path, order: Order) {
    let theme = cx.local(&THEME);
    let room = usize::from(cx.local(&SCREEN).width).saturating_sub(order.label().len() + 4);
    // The end of a long path says the most.
    let mut title = folder.display().to_string();
    let mut rest = folder.iter();
    while text_width(&title) > room && rest.next().is_some() && rest.clone().next().is_some() {
        title = Path::new("…").join(rest.as_path()).display().to_string();
    }
    let bar = Modifier::new().height(1).padding(1, 0).gap(2).background(theme.surface);
    row(cx, modifier = bar, |cx| {
        let style = Style::new().fg(theme.accent).bold();
        text(cx, &title, modifier = Modifier::new().weight(1).style(style));
        text(cx, order.label(), modifier = Modifier::new().color(theme.muted));
    });
}

#[composable]
fn folder(
    cx: &mut Cx,
    files: &Arc<dyn Files>,
    here: &Place,
    order: &State<Order>,
    place: &State<Place>,
) {
    let filter = cx.state(String::new);
    let (list_focus, filter_focus) = cx.remember(|| {
        let list_focus = Focus::default();
        list_focus.request();
        (list_focus, Focus::default())
    });
    let disk = files.clone();
    let listing: State<Listing> = in_background(cx, &*here.folder, move |folder, job| {
        listing::load(&*disk, &folder, job);
    });
    let keys = (listing.read(), filter.read(), &order.get());
    let view: State<Option<Shared<View>>> =
        in_background(cx, keys, |(listing, filter, order), job| {
            if let Listing::Ready(entries) = listing {
                job.publish(Some(View::new(entries, &filter, order)));
            }
        });
    // The id of an entry. It is not read here, so that a move does not run this function.
    let selected = cx.state(|| None);

    row(cx, modifier = Modifier::new().weight(1), |cx| {
        let is_active = list_focus.is_held() || filter_focus.is_held();
        pane(cx, is_active, Modifier::new(), |cx| {
            filter_bar(cx, &filter, &filter_focus, &list_focus);
            match (view.get(), listing.get()) {
                (Some(view), _) => entry_list(cx, &view, here, &list_focus, &selected, place),
                (None, Listing::Failed(reason)) => notice(cx, &reason, &list_focus),
                (None, Listing::Opening) => progress(cx, 0, &list_focus),
                (None, Listing::Reading(count)) => progress(cx, count, &list_focus),
                (None, Listing::Ready(entries)) => progress(cx, entries.len(), &list_focus),
            }
        });
        if cx.local(&SCREEN).width >= WIDTH_FOR_PREVIEW {
            preview(cx, files, &here.folder, view.get(), &selected);
        }
    });
    shortcuts(cx, move |key| {
        match plain(key) {
            Some(KeyCode::Char('/')) => filter_focus.request(),
            Some(KeyCode::Esc) => {
                filter.set(String::new());
                list_focus.request();
            }
            _ => return false,
        }
        true
    });
}

#[composable]
fn filter_bar(cx: &mut Cx, filter: &State<String>, focus: &Focus, list_focus: &Focus) {
    let (theme, list_focus) = (cx.local(&THEME), list_focus.clone());
    let bar = Modifier::new().height(1).padding(1, 0).gap(1).on_key(move |key| {
        let is_done = matches!(key.code, KeyCode::Enter | KeyCode::Down | KeyCode::Up);
        is_done.then(|| list_focus.request()).is_some()
    });
    row(cx, modifier = bar, |cx| {
        text(cx, "/", modifier = Modifier::new().color(theme.muted));
        let field = Modifier::new().weight(1).color(theme.highlight);
        text_field(cx, filter, focus, placeholder = "filter", modifier = field);
    });
}
