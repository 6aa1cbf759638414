/// An applier that keeps nothing, so that only the runtime's cost shows.
pub(crate) struct Void;

impl reprise::Applier for Void {
    type Node = ();

    fn insert(&mut self, (): &(), _: usize, (): &()) {}
    fn remove(&mut self, (): &(), _: usize, _: usize) {}
    fn move_range(&mut self, (): &(), _: usize, _: usize, _: usize) {}
}
