//! The composables, which say what the outline should hold.

use std::{ffi::OsStr, sync::Arc};

use reprise::{Composer, State, composable};

use crate::{
    disk::{Entry, Kind},
    outline::Outline,
};

#[composable]
pub(crate) fn app(cx: &mut Composer<Outline>, root: &State<Option<Arc<Entry>>>) {
    if let Some(root) = root.get() {
        line(cx, &root);
    }
}

/// Skipped while its entry is the same, so a change runs only the lines on its path.
#[composable]
fn line(cx: &mut Composer<Outline>, entry: &Arc<Entry>) {
    let detail = match &entry.kind {
        Kind::File => format!("  {} B", entry.bytes),
        Kind::Folder => format!("/  {} B", entry.bytes),
        Kind::Link(target) => format!(" -> {}", printable(target.as_os_str())),
        Kind::Unreadable(error) => format!("  (unreadable: {error})"),
    };
    cx.node(Outline::new_line)
        .set(printable(&entry.name).as_str(), |outline, &line, name| outline.set_name(line, name))
        .set(detail.as_str(), |outline, &line, detail| outline.set_detail(line, detail))
        .children(|cx| {
            for child in &entry.children {
                cx.key_ref(child.name.as_os_str(), |cx| line(cx, child));
            }
        });
}

/// Spells out control characters and bytes that are not UTF-8, so that a name stays text.
pub(crate) fn printable(name: &OsStr) -> String {
    let chunks = name.as_encoded_bytes().utf8_chunks();
    let escaped: String = chunks
        .map(|chunk| format!("{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii()))
        .collect();
    escaped.replace("\\'", "'").replace("\\\"", "\"")
}
