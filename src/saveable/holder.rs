//! Keeps the saveable state of keyed content while it is away.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::codec::encode;
use super::record::{Records, Step, prefixed};
use super::shelves::Shelves;
use super::store::{Report, STORE, Source, remember_saved};
use crate::Composer;
use crate::composer::handle::handle;

/// Keeps the [saveable](Composer::saveable) state of tabs, screens or rows that are not composed.
/// From [`Composer::state_holder`].
///
/// ```
/// # use reprise::prelude::*;
/// #[composable]
/// fn tabs(cx: &mut Composer<()>, current: &str) {
///     cx.state_holder("tabs").provide(cx, current, |cx| {
///         let _scroll = cx.saveable("scroll", || 0);
///     });
/// }
/// ```
pub struct StateHolder(Rc<Shelves>);

handle!(StateHolder);

impl<A> Composer<A> {
    /// A remembered [`StateHolder`], which is itself saved under `name`. It also works without a
    /// [registry](crate::StateRegistry).
    #[track_caller]
    pub fn state_holder(&mut self, name: &str) -> StateHolder {
        StateHolder(remember_saved(
            self,
            (Step::Holder, name),
            (),
            |(), found| restore(found.map(|(_, records)| records).unwrap_or_default()),
            source,
        ))
    }
}

fn restore(records: Records) -> Rc<Shelves> {
    let mut by_key = BTreeMap::<String, Records>::new();
    for (mut path, record) in records {
        let Step::Held(key) = path.remove(0) else {
            unreachable!("in a path, a holder is followed by a key");
        };
        by_key.entry(key).or_default().push((path, record));
    }
    let shelves = Rc::<Shelves>::default();
    for (key, records) in by_key {
        shelves.put_away(&key, records);
    }
    shelves
}

fn source(shelves: Rc<Shelves>) -> Source {
    Rc::new(move |calls| {
        let save = |key: String| {
            let records = shelves.save(&key, calls);
            prefixed(vec![Step::Held(key)], records)
        };
        shelves.keys().into_iter().flat_map(save).collect()
    })
}

impl StateHolder {
    /// Runs `content` with the state that `key` had when it last left, here or anywhere else. When
    /// `key` changes, the content is [reused](Composer::reusable).
    ///
    /// One key in two places at once fails the frame.
    ///
    /// # Panics
    /// If `key` cannot be serialised.
    #[track_caller]
    pub fn provide<A, R>(
        &self,
        cx: &mut Composer<A>,
        key: impl Serialize,
        content: impl FnOnce(&mut Composer<A>) -> R,
    ) -> R {
        let key = encode_key(&key);
        let report: Report = match cx.local(&STORE) {
            Some(outer) => outer.0.report.clone(),
            None => Rc::new(|problem| panic!("{problem}")),
        };
        let shown_twice = |key: &str| {
            format!(
                "a state holder shows the key {key} in two places at once. Give each its own key"
            )
        };
        cx.reusable(&key[..], |cx| self.0.show(cx, &key, report, shown_twice, content))
    }

    /// Drops the state of `key`. If its content is shown, it is not saved when it leaves.
    ///
    /// # Panics
    /// If `key` cannot be serialised.
    #[track_caller]
    pub fn remove(&self, key: impl Serialize) {
        self.0.remove(&encode_key(&key));
    }
}

#[track_caller]
fn encode_key(key: &impl Serialize) -> String {
    match encode(key) {
        Ok(key) => key,
        Err(reason) => {
            panic!("the key of a state holder must serialise, and this does not: {reason}")
        }
    }
}
