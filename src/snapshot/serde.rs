//! State serialises as its contents do, and that is a tracked read. Deserialising makes a new
//! state with the default policy.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{FrozenList, FrozenMap, FrozenSet, State, StateList, StateMap, StateSet, ThreadState};

/// Implements both traits for a handle, through its `read` and a plain type that `make` takes.
macro_rules! through_contents {
    ($handle:ident<$($param:ident),+>, $plain:ty, $make:expr, where $($bounds:tt)+) => {
        impl<$($param: Serialize + 'static),+> Serialize for $handle<$($param),+> where $($bounds)+ {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.read().serialize(serializer)
            }
        }

        impl<'de, $($param),+> Deserialize<'de> for $handle<$($param),+>
        where
            $($param: Deserialize<'de> + 'static,)+
            $($bounds)+
        {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$plain>::deserialize(deserializer).map($make)
            }
        }
    };
}

through_contents!(State<T>, T, Self::new, where T: PartialEq + Send + Sync);
through_contents!(ThreadState<T>, T, Self::new, where T: PartialEq);
through_contents!(StateList<T>, Vec<T>, Self::from, where T: Clone + Send + Sync);
through_contents!(StateSet<T>, Vec<T>, Self::from_iter, where T: Hash + Eq + Send + Sync);
through_contents!(
    StateMap<K, V>, HashMap<K, V>, Self::from_iter, where K: Hash + Eq + Send + Sync, V: Send + Sync
);

impl<T: Serialize> Serialize for FrozenList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl<T: Serialize> Serialize for FrozenSet<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl<K: Serialize, V: Serialize> Serialize for FrozenMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}
