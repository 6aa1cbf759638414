//! Compares a saved file with the text that was compiled.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, ptr};

use super::literal::{Literal, Literals, Value};
use super::report::Report;
use super::tokens::{Kind, Token, tokens_of};
use crate::snapshot::transact;

/// A file that has composables.
pub(super) struct Source {
    pub(super) path: PathBuf,
    compiled: &'static str,
    /// A `macro_rules!` expands one place to several literals.
    literals: HashMap<(usize, usize), Vec<&'static Literal>>,
    /// Empty at first, since an earlier watcher may have left edits that the file no longer has.
    last_seen: String,
    /// Whether the last report was that a rebuild is needed.
    is_behind: bool,
    /// Each text is leaked once, however often the file is saved.
    texts: HashSet<&'static str>,
}

impl Source {
    pub(super) fn all() -> Vec<Self> {
        let mut sources = HashMap::new();
        for composable in inventory::iter::<Literals> {
            let source = sources.entry(composable.path).or_insert_with(|| Self {
                path: composable.path.into(),
                compiled: composable.source,
                literals: HashMap::new(),
                last_seen: String::new(),
                is_behind: false,
                texts: HashSet::new(),
            });
            for literal in composable.literals {
                source.literals.entry(literal.place).or_default().push(literal);
            }
        }
        sources.into_values().collect()
    }

    /// Reads the file, and applies all of its edits or none.
    pub(super) fn refresh(&mut self) -> Option<Report> {
        let outcome = match fs::read_to_string(&self.path) {
            Ok(text) if text == self.last_seen => return None,
            Ok(text) => {
                self.last_seen = text;
                self.apply()
            }
            Err(_) if std::mem::take(&mut self.last_seen).is_empty() => return None,
            Err(error) => Err((1, format!("the file cannot be read: {error}"))),
        };
        let (path, was_behind) =
            (self.path.clone(), std::mem::replace(&mut self.is_behind, outcome.is_err()));
        match outcome {
            Ok(literals) => {
                (literals > 0 || was_behind).then_some(Report::Applied { path, literals })
            }
            Err((line, reason)) => Some(Report::NeedsRebuild { path, line, reason }),
        }
    }

    /// Returns how many literals changed, or the line that needs a rebuild and why.
    fn apply(&mut self) -> Result<usize, (usize, String)> {
        let compiled = tokens_of(self.compiled).unwrap_or_default();
        let saved = tokens_of(&self.last_seen)
            .map_err(|line| (line, "this is not valid Rust".to_owned()))?;
        let more_than_a_literal =
            |line| (line, "the edit is more than a change of literals".to_owned());
        let mut edited = HashMap::new();
        for (compiled, saved) in compiled.iter().zip(&saved) {
            if (&compiled.kind, &compiled.text) == (&saved.kind, &saved.text) {
                continue;
            }
            if compiled.kind != saved.kind || matches!(saved.kind, Kind::Other { .. }) {
                return Err(more_than_a_literal(saved.place.0));
            }
            let is_negative = compiled.kind != Kind::Text && compiled.text.starts_with('-');
            if !self
                .literals
                .get(&compiled.place)
                .is_some_and(|live| live.iter().all(|it| it.negated == is_negative))
            {
                return Err((
                    saved.place.0,
                    "this literal is a constant, or is outside any composable".to_owned(),
                ));
            }
            edited.insert(compiled.place, saved);
        }
        if saved.len() != compiled.len() {
            return Err(more_than_a_literal(saved.last().map_or(1, |last| last.place.0)));
        }
        let mut changes = Vec::new();
        for (place, literals) in &self.literals {
            let value = edited.get(place).map(|token| value_of(token, &mut self.texts));
            if literals.iter().any(|literal| *literal.edited().peek() != value) {
                changes.push((literals, value));
            }
        }
        // One frame shows the whole save.
        transact(|| {
            changes
                .iter()
                .for_each(|(literals, value)| literals.iter().for_each(|it| it.set(value.clone())))
        });
        Ok(changes.len())
    }

    pub(super) fn has(&self, literal: &Literal) -> bool {
        self.literals
            .get(&literal.place)
            .is_some_and(|live| live.iter().any(|it| ptr::eq(*it, literal)))
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.path.parent()
    }
}

fn value_of(token: &Token, texts: &mut HashSet<&'static str>) -> Value {
    match token.kind {
        Kind::Text => {
            let text = texts
                .get(token.text.as_str())
                .copied()
                .unwrap_or_else(|| token.text.clone().leak());
            texts.insert(text);
            Value::Text(text)
        }
        Kind::Flag => Value::Flag(token.text == "true"),
        _ => Value::Number(token.text.clone()),
    }
}
