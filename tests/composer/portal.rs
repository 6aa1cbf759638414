//! Child compositions that make their own root.

use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, text};

static GREETING: Local<&str> = Local::new(|| "unset");

#[test]
fn a_portal_and_its_root_come_and_go_in_the_commit_of_their_call() {
    let (is_open, layer) = (State::new(false), State::new(None));
    let mut host = Host::new(clone!(is_open, layer, move |cx| {
        if is_open.get() {
            cx.provide(&GREETING, "hello", |cx| {
                cx.portal(
                    clone!(layer, move |tree: &mut RecordingTree| {
                        let root = tree.create("layer");
                        layer.set(Some(root));
                        root
                    }),
                    |cx| text(cx, cx.local(&GREETING)),
                );
            });
        }
    }));
    for _ in 0..2 {
        is_open.set(true);
        host.frame();
        let (tree, layer) = (host.tree(), layer.get().unwrap());
        assert!(tree.text_below(layer).contains("hello"));
        assert_eq!((tree.nodes().len(), tree.nodes().parent(layer)), (3, None));

        is_open.set(false);
        host.frame();
        assert_eq!(host.tree().nodes().len(), 1);
    }
}
