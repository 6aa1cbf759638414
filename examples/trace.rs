//! Writes a trace of a few frames, to open at <https://ui.perfetto.dev>.
//!
//! `cargo run --example trace --features tracing -- trace.json`

use std::fmt::Debug;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context as _;
use clap::Parser;
use reprise::prelude::*;
use reprise::testing::{RecordingTree, column, text};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_chrome::{ChromeLayerBuilder, EventOrSpan};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

/// Writes a trace of a few frames in the Trace Event Format.
#[derive(Parser)]
struct Arguments {
    /// The file to write.
    #[arg(default_value = "trace.json")]
    output: PathBuf,
}

#[composable]
fn scoreboard(cx: &mut Composer<RecordingTree>, scores: &StateList<(u32, u32)>) {
    column(cx, |cx| {
        cx.items(scores, |(id, _)| *id, |cx, &(id, points)| player(cx, id, points));
    });
}

#[composable]
fn player(cx: &mut Composer<RecordingTree>, id: u32, points: u32) {
    text(cx, format!("player {id}: {points}"));
    cx.effect(points, move |points| tracing::info!(id, points, "scored"));
}

/// The `name` field of a span. All composables share one span name, and differ in this.
struct SliceName(String);

struct KeepNames;

impl Layer<Registry> for KeepNames {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        attributes.record(&mut |field: &Field, value: &dyn Debug| {
            if let (Some(span), "name") = (context.span(id), field.name()) {
                let name = format!("{value:?}").trim_matches('"').to_owned();
                span.extensions_mut().insert(SliceName(name));
            }
        });
    }
}

fn slice_name<S>(traced: &EventOrSpan<'_, '_, S>) -> String
where
    S: tracing::Subscriber + for<'a> LookupSpan<'a> + Send + Sync,
{
    match traced {
        EventOrSpan::Event(event) => event.metadata().name().to_owned(),
        EventOrSpan::Span(span) => (span.extensions().get::<SliceName>())
            .map_or_else(|| span.name().to_owned(), |name| name.0.clone()),
    }
}

fn play() -> Result<(), reprise::Error> {
    let scores: StateList<_> = (0..20).map(|id| (id, 0)).collect();
    let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
    let shown = scores.clone();
    let _app = recomposer.compose(tree.root(), move |cx| scoreboard(cx, &shown));
    for round in 0..10 {
        recomposer.frame(&mut tree, Duration::from_millis(16) * round)?;
        scores.set(round as usize, (round, 10 + round));
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let Arguments { output } = Arguments::parse();
    let file =
        File::create(&output).with_context(|| format!("cannot write {}", output.display()))?;
    let (chrome, flush_on_drop) = ChromeLayerBuilder::new()
        .writer(file)
        .name_fn(Box::new(slice_name))
        .include_args(true)
        .include_locations(false)
        .build();
    let subscriber = Registry::default().with(KeepNames).with(chrome);
    tracing::subscriber::with_default(subscriber, play)?;
    drop(flush_on_drop);
    println!("Open {} at https://ui.perfetto.dev", output.display());
    Ok(())
}
