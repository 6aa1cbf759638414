use crate::capacity;

const END: u32 = u32::MAX;

/// A hash index over the positions of a list, from which each can be claimed once. Positions with
/// equal keys come out in order.
#[derive(Default)]
pub(super) struct Chains {
    heads: Vec<u32>,
    next: Vec<u32>,
}

impl Chains {
    pub(super) fn build(
        &mut self,
        hashes: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator,
    ) {
        self.heads.resize(hashes.len() * 2 + 1, END);
        self.next.resize(hashes.len(), END);
        for (position, hash) in hashes.enumerate().rev() {
            let bucket = self.bucket(hash);
            self.next[position] = std::mem::replace(&mut self.heads[bucket], position as u32);
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// Takes out the first position with this hash that is a match.
    #[inline]
    pub(super) fn claim(
        &mut self,
        hash: u32,
        mut is_match: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let bucket = self.bucket(hash);
        let (mut previous, mut current) = (END, self.heads[bucket]);
        while let Some(&next) = self.next.get(current as usize) {
            if is_match(current as usize) {
                *self.next.get_mut(previous as usize).unwrap_or(&mut self.heads[bucket]) = next;
                return Some(current as usize);
            }
            (previous, current) = (current, next);
        }
        None
    }

    #[inline]
    pub(super) fn recycle(&mut self) {
        capacity::recycle(&mut self.heads);
        capacity::recycle(&mut self.next);
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        ((u64::from(hash.wrapping_mul(0x85EB_CA6B)) * self.heads.len() as u64) >> 32) as usize
    }
}
