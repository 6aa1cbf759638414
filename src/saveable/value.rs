//! The calls that remember a value and save it.

use std::any::type_name;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec::{decode, encode, encode_checked, encode_path};
use super::problem::{SaveProblem, SaveProblemKind};
use super::record::{Flaw, Path, Record, Step};
use super::saver::Saver;
use super::store::{Seat, remember_saved};
use crate::{Composer, Input, State, untracked};

/// The inputs as text, or why they have none.
type Inputs = Result<String, String>;

impl<A> Composer<A> {
    /// Like [`state`](Self::state), and saved under `name` and the keys around this call. See
    /// [`StateRegistry`](crate::StateRegistry).
    #[track_caller]
    pub fn saveable<T>(&mut self, name: &str, init: impl FnOnce() -> T) -> State<T>
    where
        T: Serialize + DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    {
        self.saveable_with(name, (), |()| init())
    }

    /// Like [`saveable`](Self::saveable), and made anew when `inputs` differ: from the last run, or
    /// from those that it was saved with.
    #[track_caller]
    pub fn saveable_with<K, T>(
        &mut self,
        name: &str,
        inputs: K,
        init: impl FnOnce(K) -> T,
    ) -> State<T>
    where
        K: Input + Serialize,
        T: Serialize + DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    {
        self.saveable_by(name, inputs, Saver::state(), |inputs| State::new(init(inputs)))
    }

    /// Like [`saveable_with`](Self::saveable_with), for any value that `saver` turns into plain
    /// data. A save uses the saver of the last committed run.
    #[track_caller]
    pub fn saveable_by<K, T, S>(
        &mut self,
        name: &str,
        inputs: K,
        saver: Saver<T, S>,
        init: impl FnOnce(K) -> T,
    ) -> T
    where
        K: Input + Serialize,
        T: Clone + 'static,
        S: Serialize + DeserializeOwned + PartialEq + 'static,
    {
        let kept = remember_saved(
            self,
            (Step::Value, name),
            inputs,
            |inputs, found| {
                let (written, restored) = untracked(|| {
                    let written = encode(&inputs).map_err(|reason| format!("its inputs: {reason}"));
                    let restored = found.and_then(|(seat, records)| {
                        restore(seat, &records.first()?.1, &written, &saver)
                    });
                    (written, restored)
                });
                Rc::new((restored.unwrap_or_else(|| init(inputs)), written))
            },
            |kept| {
                let saver = saver.clone();
                Rc::new(move |_| vec![(Path::new(), Rc::new(save(&kept.0, &kept.1, &saver)))])
            },
        );
        kept.0.clone()
    }
}

fn save<T, S>(value: &T, inputs: &Inputs, saver: &Saver<T, S>) -> Record
where
    T: Clone + 'static,
    S: Serialize + DeserializeOwned + PartialEq,
{
    let (text, flaw) = match inputs {
        Ok(_) => encode_checked(&(saver.save)(value)),
        Err(reason) => (None, Some(reason.clone())),
    };
    Record {
        inputs: inputs.clone().unwrap_or_default(),
        text,
        flaw: flaw.map(|reason| Flaw { reason, value: Box::new(value.clone()) }),
        origin: None,
    }
}

/// The value of `record`. If there is none, the seat's host hears why.
fn restore<T: Clone + 'static, S: DeserializeOwned>(
    seat: &Seat,
    record: &Record,
    inputs: &Inputs,
    saver: &Saver<T, S>,
) -> Option<T> {
    let report = |kind, reason| {
        let (line, entry) = record.origin.clone().unzip();
        (seat.store.report)(SaveProblem {
            kind,
            line,
            entry: entry.or_else(|| Some(encode_path(&seat.address))),
            data: record.text.clone(),
            reason,
        });
    };
    let inputs = inputs.as_deref().unwrap_or_default();
    if record.inputs != inputs {
        // Within one process this is the ordinary reset.
        if record.origin.is_some() {
            let reason = format!("its inputs were {} and are now {inputs}", record.inputs);
            report(SaveProblemKind::Outdated, reason);
        }
        return None;
    }
    if let Some(value) = record.flaw.as_ref().and_then(|flaw| flaw.value.downcast_ref::<T>()) {
        return Some(value.clone());
    }
    let text = record.text.as_deref().ok_or_else(|| "it had another type".to_owned());
    let restored = text.and_then(decode).and_then(&*saver.restore);
    let mismatch = |reason| format!("as `{}`, {reason}", type_name::<S>());
    restored.map_err(|reason| report(SaveProblemKind::Mismatched, mismatch(reason))).ok()
}
