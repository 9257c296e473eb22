//! Disjoint sets in which the caller chooses the representative.

#[derive(Clone, Debug)]
pub struct UnionFind {
    parent: Vec<u32>,
}

impl UnionFind {
    pub fn new(count: usize) -> Self {
        UnionFind { parent: (0..count as u32).collect() }
    }

    /// Adds a set of one.
    pub fn push(&mut self) -> usize {
        self.parent.push(self.parent.len() as u32);
        self.parent.len() - 1
    }

    pub fn find(&mut self, mut item: usize) -> usize {
        while self.parent[item] as usize != item {
            self.parent[item] = self.parent[self.parent[item] as usize];
            item = self.parent[item] as usize;
        }
        item
    }

    /// Merges `item`'s set into that of `into`, whose representative stays.
    pub fn join(&mut self, item: usize, into: usize) {
        let root = self.find(item);
        self.parent[root] = self.find(into) as u32;
    }
}
