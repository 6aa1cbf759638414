//! Numbers, sizes and ages for people.

use std::time::SystemTime;

/// `1234567` as `1,234,567`.
pub(super) fn count(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

pub(super) fn size(bytes: u64) -> String {
    let (mut amount, mut unit) = (bytes as f64, "B");
    for larger in ["kB", "MB", "GB", "TB", "PB", "EB"] {
        if amount >= 999.5 {
            (amount, unit) = (amount / 1000.0, larger);
        }
    }
    let decimals = usize::from(unit != "B" && amount < 9.95);
    format!("{amount:.decimals$} {unit}")
}

pub(super) fn age(modified: SystemTime) -> String {
    const DAY: u64 = 24 * 3600;
    let Ok(age) = modified.elapsed() else {
        return "ahead".into();
    };
    let units = [(365 * DAY, "yr"), (30 * DAY, "mo"), (DAY, "d"), (3600, "h"), (60, "min")];
    let unit = units.into_iter().find(|&(length, _)| age.as_secs() >= length);
    unit.map_or("now".into(), |(length, name)| format!("{} {name}", age.as_secs() / length))
}
