//! What the handles that stay on one thread have in common.

/// Makes a newtype of an `Rc` a handle: cheap to clone, equal to its clones, and a stable parameter.
macro_rules! handle {
    ($name:ident $(<$parameter:ident>)?) => {
        impl$(<$parameter>)? Clone for $name$(<$parameter>)? {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl$(<$parameter>)? PartialEq for $name$(<$parameter>)? {
            fn eq(&self, other: &Self) -> bool {
                std::rc::Rc::ptr_eq(&self.0, &other.0)
            }
        }

        impl$(<$parameter>)? $crate::composer::params::borrowed::Counted for $name$(<$parameter>)? {}
        impl$(<$parameter>)? Eq for $name$(<$parameter>)? {}
        impl$(<$parameter>)? std::panic::RefUnwindSafe for $name$(<$parameter>)? {}
        impl$(<$parameter>)? std::panic::UnwindSafe for $name$(<$parameter>)? {}

        impl$(<$parameter>)? std::fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use handle;
