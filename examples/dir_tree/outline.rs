//! The custom tree: lines of text, which also notes each edit to what it shows.

use std::{fmt, iter::successors, mem};

use reprise::{Applier, Move};
use slab::Slab;

#[derive(Default)]
struct Line {
    name: String,
    /// What follows the name.
    detail: String,
    parent: Option<usize>,
    children: Vec<usize>,
}

pub(crate) struct Outline {
    lines: Slab<Line>,
    edits: Vec<String>,
}

impl Outline {
    /// An invisible line that holds the others.
    pub(crate) const ROOT: usize = 0;

    pub(crate) fn new() -> Self {
        Self { lines: Slab::from_iter([(Self::ROOT, Line::default())]), edits: Vec::new() }
    }

    pub(crate) fn entries(&self) -> usize {
        self.lines.len() - 1
    }

    pub(crate) fn children(&self, line: usize) -> &[usize] {
        &self.lines[line].children
    }

    pub(crate) fn take_edits(&mut self) -> Vec<String> {
        mem::take(&mut self.edits)
    }

    pub(crate) fn new_line(&mut self) -> usize {
        self.lines.insert(Line::default())
    }

    pub(crate) fn set_name(&mut self, line: usize, name: &str) {
        name.clone_into(&mut self.lines[line].name);
    }

    pub(crate) fn set_detail(&mut self, line: usize, detail: &str) {
        detail.clone_into(&mut self.lines[line].detail);
        self.note("update", line);
    }

    /// Notes an edit, unless it only builds a subtree that is not shown yet.
    fn note(&mut self, verb: &str, line: usize) {
        let ancestry = || successors(Some(line), |&line| self.lines[line].parent);
        if ancestry().last() == Some(Self::ROOT) {
            let mut names: Vec<&str> = ancestry().map(|line| &*self.lines[line].name).collect();
            names.pop();
            names.reverse();
            self.edits.push(format!("{verb} {}{}", names.join("/"), self.lines[line].detail));
        }
    }

    fn write_below(&self, parent: usize, indent: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &child in self.children(parent) {
            let Line { name, detail, .. } = &self.lines[child];
            writeln!(f, "{:indent$}{name}{detail}", "")?;
            self.write_below(child, indent + 2, f)?;
        }
        Ok(())
    }
}

impl Applier for Outline {
    type Node = usize;

    fn insert(&mut self, &parent: &usize, index: usize, &child: &usize) {
        self.lines[parent].children.insert(index, child);
        self.lines[child].parent = Some(parent);
        self.note("insert", child);
    }

    fn remove(&mut self, &parent: &usize, index: usize, count: usize) {
        let removed: Vec<usize> = self.lines[parent].children.drain(index..index + count).collect();
        for child in removed {
            self.note("remove", child);
            self.lines[child].parent = None;
        }
    }

    fn move_range(&mut self, &parent: &usize, from: usize, to: usize, count: usize) {
        Move { from, to, count }.apply(&mut self.lines[parent].children);
        for index in to..to + count {
            self.note("move", self.children(parent)[index]);
        }
    }

    fn release(&mut self, &line: &usize) {
        for child in self.lines.remove(line).children {
            self.lines[child].parent = None;
        }
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_below(Self::ROOT, 0, f)
    }
}
