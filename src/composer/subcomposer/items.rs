//! The compositions of a subcomposer: those that have a key, and the pool of those that had one.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::mem;
use std::rc::Rc;

use foldhash::HashMap;

use super::Shared;
use crate::applier::Applier;
use crate::composer::composition::Composition;
use crate::composer::context::Composer;
use crate::composer::error::Error;
use crate::composer::key_path::{Label, keyed_content};
use crate::composer::ticket::{Mount, Ticket};

/// How many layouts get the chance to ask for an item that was prefetched.
const PREFETCH_LIFETIME: u64 = 2;

pub(super) struct Items<A, K> {
    by_key: HashMap<K, Item<A>>,
    /// Deactivated and detached, oldest first.
    pub(super) pool: VecDeque<Item<A>>,
    /// The number of the latest layout.
    pub(super) layout: u64,
}

pub(super) struct Item<A> {
    pub(super) composition: Composition<A>,
    content_type: TypeId,
    usage: Usage,
}

/// Each with the number of the layout that was the latest then.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Placed(u64),
    Prefetched(u64),
}

/// An item that a layout has asked for.
pub(super) struct Claim<F> {
    pub(super) ticket: Rc<Ticket>,
    pub(super) was_prefetched: bool,
    /// Content that it has yet to be given.
    pub(super) content: Option<F>,
}

impl<A, K> Default for Items<A, K> {
    fn default() -> Self {
        Self { by_key: HashMap::default(), pool: VecDeque::new(), layout: 0 }
    }
}

impl<A: Applier, K: Hash + Eq> Items<A, K> {
    /// The item of `key`, for the layout under way.
    pub(super) fn claim<F: FnMut(&mut Composer<A>) + 'static>(
        &mut self,
        key: K,
        content: F,
        shared: &Shared<A, K>,
    ) -> Result<Claim<impl FnMut(&mut Composer<A>) + use<A, K, F>>, Error> {
        let content = keyed_content(shared.site, Label::of(&key), content);
        let placed = Usage::Placed(self.layout);
        let item = match self.by_key.entry(key) {
            Entry::Occupied(item) => item.into_mut(),
            Entry::Vacant(entry) => {
                let ticket =
                    entry.insert(Item::start(content, placed, &mut self.pool, shared)).ticket();
                return Ok(Claim { ticket, was_prefetched: false, content: None });
            }
        };
        if item.usage == placed {
            return Err(Error::misuse(
                "one layout composed the same key twice. Keys must be unique",
            ));
        }
        let content_type = Any::type_id(&content);
        let same_type = mem::replace(&mut item.content_type, content_type) == content_type;
        Ok(Claim {
            ticket: item.ticket(),
            was_prefetched: matches!(mem::replace(&mut item.usage, placed), Usage::Prefetched(_)),
            // Without captures, the type says everything.
            content: (!same_type || size_of::<F>() > 0).then_some(content),
        })
    }

    /// The item of `key`, unless a layout has already composed it.
    pub(super) fn prefetch<F: FnMut(&mut Composer<A>) + 'static>(
        &mut self,
        key: K,
        content: F,
        shared: &Shared<A, K>,
    ) -> Option<Rc<Ticket>> {
        let content = keyed_content(shared.site, Label::of(&key), content);
        let usage = Usage::Prefetched(self.layout);
        let item = self
            .by_key
            .entry(key)
            .or_insert_with(|| Item::start(content, usage, &mut self.pool, shared));
        matches!(item.usage, Usage::Prefetched(_)).then(|| {
            item.usage = usage;
            item.ticket()
        })
    }

    /// Takes out the items that the latest layout has no use for.
    pub(super) fn take_unwanted(&mut self) -> Vec<Item<A>> {
        let is_unwanted = |_: &K, item: &mut Item<A>| match item.usage {
            Usage::Placed(layout) => layout < self.layout,
            Usage::Prefetched(layout) => layout + PREFETCH_LIFETIME <= self.layout,
        };
        let mut unwanted: Vec<_> =
            self.by_key.extract_if(is_unwanted).map(|(_, item)| item).collect();
        // The map's order is random, and what the host and the effects see must not be.
        unwanted.sort_unstable_by_key(|item| item.composition.ticket.unit());
        unwanted
    }
}

impl<A: Applier> Item<A> {
    /// Reuses the newest item of the pool that had this type of content, or else makes one.
    fn start<K, F: FnMut(&mut Composer<A>) + 'static>(
        content: F,
        usage: Usage,
        pool: &mut VecDeque<Self>,
        shared: &Shared<A, K>,
    ) -> Self {
        let content_type = TypeId::of::<F>();
        let fits = |item: &Self| {
            item.content_type == content_type && item.composition.ticket.usable().is_ok()
        };
        let composition = match pool.iter().rposition(fits).and_then(|found| pool.remove(found)) {
            Some(Self { composition, .. }) => {
                composition.ticket.set_content(content);
                composition
            }
            None => {
                let mount = Mount::Item(shared.needs_layout.clone());
                Composition::start(shared.context.dependant(shared.site, mount), content)
            }
        };
        Self { composition, content_type, usage }
    }

    pub(super) fn ticket(&self) -> Rc<Ticket> {
        self.composition.ticket.clone()
    }

    /// Whether all that it has composed is committed, so that its nodes can serve another key.
    pub(super) fn is_reusable(&self) -> bool {
        matches!(self.usage, Usage::Placed(_)) && self.composition.error().is_none()
    }
}
