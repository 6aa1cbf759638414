//! The tree workloads of a run as an SVG bar chart, with a panel for each.

use std::fmt::{self, Display};

use crate::{
    results::{Results, Row},
    runtime::Runtime,
    summary::figure,
};

const COLUMNS: usize = 3;
const MARGIN: usize = 16;
const HEADING_HEIGHT: usize = 52;
const LINE_HEIGHT: usize = 16;
const PANEL_WIDTH: usize = 296;
const NAME_WIDTH: usize = 76;
const LONGEST_BAR: f64 = 150.0;

/// Bars end at this multiple of the panel's shortest, or one slow runtime would flatten the rest.
const WIDEST_RATIO: f64 = 25.0;

fn colour(runtime: Runtime) -> &'static str {
    match runtime {
        Runtime::Reprise => "#0969da",
        Runtime::RepriseFine => "#1a7f37",
        _ => "#8c959f",
    }
}

pub struct Chart<'a>(pub &'a Results);

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut runtimes = self.0.runtimes();
        runtimes.retain(|&runtime| runtime != Runtime::Floor);
        let rows: Vec<&Row> = self.0.rows.iter().filter(|row| row.workload.edits_tree()).collect();
        let panel_height = (runtimes.len() + 2) * LINE_HEIGHT;
        let width = 2 * MARGIN + COLUMNS * PANEL_WIDTH;
        let height = HEADING_HEIGHT + rows.len().div_ceil(COLUMNS) * panel_height;

        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11" fill="#1f2328">
<rect width="{width}" height="{height}" fill="#fff"/>
<text x="{MARGIN}" y="24" font-size="13">Time for one edit and its frame. Shorter is better. Each panel has its own scale; a pointed bar runs off it.</text>"##
        )?;
        for (index, row) in rows.iter().enumerate() {
            let x = MARGIN + index % COLUMNS * PANEL_WIDTH;
            let y = HEADING_HEIGHT + index / COLUMNS * panel_height;
            writeln!(f, r#"<g transform="translate({x},{y})">"#)?;
            write_panel(f, row, &runtimes)?;
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</svg>")
    }
}

fn write_panel(f: &mut fmt::Formatter<'_>, row: &Row, runtimes: &[Runtime]) -> fmt::Result {
    writeln!(f, r#"<text font-weight="bold">{}</text>"#, row.workload)?;
    let bars = || runtimes.iter().filter_map(|runtime| Some((*runtime, *row.values.get(runtime)?)));
    let longest = bars().map(|(_, value)| value).fold(0.0, f64::max);
    let scale = longest.min(row.best_of(runtimes).unwrap_or(longest) * WIDEST_RATIO);
    for (line, (runtime, value)) in (1..).zip(bars()) {
        let baseline = line * LINE_HEIGHT;
        let length = LONGEST_BAR * (value / scale).min(1.0);
        let tip = if value > scale { "l6 6l-6 6" } else { "v12" };
        writeln!(
            f,
            r#"<text y="{baseline}">{runtime}</text><path d="M{NAME_WIDTH} {}h{length:.1}{tip}H{NAME_WIDTH}z" fill="{}"/><text x="{:.1}" y="{baseline}">{}</text>"#,
            baseline - 10,
            colour(runtime),
            NAME_WIDTH as f64 + length + 9.0,
            figure(&row.workload, value),
        )?;
    }
    Ok(())
}
