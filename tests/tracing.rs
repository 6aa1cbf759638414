//! The tree of spans that the `tracing` feature opens.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::Registry;

/// Each span as the path to it, with its fields.
type Spans = Vec<(String, BTreeMap<&'static str, String>)>;

#[derive(Clone, Default)]
struct Recorder(Arc<Mutex<Spans>>);

struct SpanPath(String);

impl Layer<Registry> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        let mut fields = BTreeMap::new();
        attributes.record(&mut |field: &Field, value: &dyn Debug| {
            fields.insert(field.name(), format!("{value:?}").replace('"', ""));
        });
        let span = context.span(id).unwrap();
        let mut path = (span.parent())
            .map(|parent| parent.extensions().get::<SpanPath>().unwrap().0.clone())
            .unwrap_or_default();
        if fields.get("module").is_none_or(|module| module != "reprise") {
            path += "/";
            path += fields.get("name").or(fields.get("phase")).map_or(span.name(), |name| name);
            self.0.lock().unwrap().push((path.clone(), fields));
        }
        span.extensions_mut().insert(SpanPath(path));
    }
}

impl Recorder {
    fn take_paths(&self) -> Vec<String> {
        self.0.lock().unwrap().drain(..).map(|(path, _)| path).collect()
    }

    fn place_of(&self, path: &str) -> String {
        let spans = self.0.lock().unwrap();
        let (_, fields) = spans.iter().find(|(own, _)| own == path).unwrap();
        format!("{}:{}", fields["file"].replace('\\', "/"), fields["line"])
    }
}

#[composable]
fn screen(cx: &mut Composer<RecordingTree>, count: &State<u32>) {
    counter(cx, count);
    cx.side_effect(|| {});
}

const COUNTER_LINE: u32 = line!() + 2;
#[composable]
fn counter(cx: &mut Composer<RecordingTree>, count: &State<u32>) {
    let count = checked(cx, count.get());
    cx.effect(count, |_| {});
}

#[composable]
fn checked(cx: &mut Composer<RecordingTree>, count: u32) -> u32 {
    assert!(count < 2, "too many");
    cx.remember_with(count, |count| count)
}

#[test]
fn spans_nest_as_the_work_does_and_close_on_a_panic() {
    let (recorder, count) = (Recorder::default(), State::new(0));
    let _default = tracing::subscriber::set_default(Registry::default().with(recorder.clone()));
    let shown = count.clone();
    let mut host = Host::new(move |cx| screen(cx, &shown));
    let place = |line| format!("tests/tracing.rs:{line}");
    assert_eq!(recorder.place_of("/frame/screen/counter"), place(COUNTER_LINE));
    assert_eq!(recorder.place_of("/frame/commit/remembered"), place(COUNTER_LINE + 2));
    assert_eq!(
        recorder.take_paths(),
        [
            "/frame",
            "/frame/screen",
            "/frame/screen/counter",
            "/frame/screen/counter/checked",
            "/frame/commit",
            "/frame/commit/remembered",
            "/frame/commit/side effect"
        ]
    );

    count.set(1);
    host.frame();
    let restart = ["/frame", "/frame/counter", "/frame/counter/checked"];
    let commit = ["/frame/commit", "/frame/commit/forgotten", "/frame/commit/remembered"];
    assert_eq!(recorder.take_paths(), [restart, commit].concat());

    count.set(2);
    host.try_frame().unwrap_err();
    assert_eq!(recorder.take_paths(), restart);
    assert!(tracing::Span::current().is_none());

    host.dispose();
    assert_eq!(recorder.take_paths(), ["/commit", "/commit/forgotten"]);

    let mut host = Host::new(|cx| cx.launch((), |()| async {}));
    host.settle();
    assert!(recorder.take_paths().contains(&"/frame/task".to_owned()));
}
