//! Writes the same tree of components for each runtime. Each has three parameters, one of them a
//! closure, a state, a condition, a keyed loop, a button with a handler, and up to two children.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

/// 500, unless `COMPONENTS` asks for a quicker run.
fn components() -> usize {
    env::var("COMPONENTS").map_or(500, |count| count.parse().expect("COMPONENTS is a number"))
}

fn children(index: usize) -> impl Iterator<Item = usize> {
    (2 * index + 1..=2 * index + 2).filter(|&child| child < components())
}

fn reprise(index: usize) -> String {
    let mut calls = String::new();
    for child in children(index) {
        _ = write!(calls, "part{child}(cx, id + {child}, title, move || count.set({child}));");
    }
    format!(
        r#"
#[composable]
fn part{index}(cx: &mut Composer<Ui>, id: u32, title: &str, on_reset: impl Fn() + 'static) {{
    let count = cx.state(|| {index}_u32);
    column(cx, |cx| {{
        text(cx, &format!("{{title}} {index}: {{}}", count.get()));
        if count.get() > id {{
            text(cx, "above {index}");
        }}
        for item in 0..count.get() % 3 {{
            cx.key(item, |cx| text(cx, &format!("item {{item}}")));
        }}
        button(cx, "reset {index}", move || {{ count.set(id); on_reset() }});
        {calls}
    }});
}}"#
    )
}

fn dioxus(index: usize) -> String {
    let mut calls = String::new();
    for child in children(index) {
        _ = write!(
            calls,
            "Part{child} {{ id: id + {child}, title: title.clone(), on_reset: move |()| count.set({child}) }}"
        );
    }
    format!(
        r#"
#[component]
fn Part{index}(id: u32, title: String, on_reset: EventHandler) -> Element {{
    let mut count = use_signal(|| {index}_u32);
    rsx! {{
        column {{
            "{{title}} {index}: {{count}}"
            if count() > id {{
                "above {index}"
            }}
            for item in 0..count() % 3 {{
                label {{ key: "{{item}}", "item {{item}}" }}
            }}
            Button {{ text: "reset {index}", on_click: move |()| {{ count.set(id); on_reset(()) }} }}
            {calls}
        }}
    }}
}}"#
    )
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=COMPONENTS");
    let directory = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    let write = |name: &str, component: fn(usize) -> String| {
        let source: String = (0..components()).map(component).collect();
        fs::write(Path::new(&directory).join(name), source)
    };
    write("reprise.rs", reprise)?;
    write("dioxus.rs", dioxus)
}
