//! Look-up tables that the compiler sorts, so there is no work at start-up.

/// Keys, each beside the number of a table's row. Several rows may have one key.
pub(crate) struct Index<const N: usize>([(u32, u16); N]);

impl<const N: usize> Index<N> {
    pub(crate) const fn new(mut pairs: [(u32, u16); N]) -> Self {
        let mut sorted = 1;
        while sorted < N {
            let (pair, mut at) = (pairs[sorted], sorted);
            while at > 0 && pairs[at - 1].0 > pair.0 {
                pairs[at] = pairs[at - 1];
                at -= 1;
            }
            pairs[at] = pair;
            sorted += 1;
        }
        Self(pairs)
    }

    /// The rows with this key, in their order.
    pub(crate) fn rows(&self, key: u32) -> impl Iterator<Item = usize> + Clone {
        let first = self.0.partition_point(|it| it.0 < key);
        let pairs = self.0[first..].iter().take_while(move |it| it.0 == key);
        pairs.map(|it| it.1.into())
    }
}
