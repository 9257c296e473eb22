//! A list for each id, all in one allocation.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

#[derive(Clone, Debug)]
pub struct Lists<K, T> {
    /// Where each list starts in `items`, and where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<K>,
}

impl<K: EntityRef, T: Copy> Lists<K, T> {
    /// Puts each item on the list whose number comes with it, keeping their order.
    pub fn of(count: usize, entries: &[(K, T)]) -> Self {
        let Some(&(_, any)) = entries.first() else {
            return Lists { starts: Vec::new(), items: Vec::new(), key: PhantomData };
        };
        // A counting sort. Each start begins at the end of its list, and falls as that is filled backwards.
        let mut starts = vec![0; count + 1];
        for entry in entries {
            starts[entry.0.index()] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![any; entries.len()];
        for &(list, item) in entries.iter().rev() {
            starts[list.index()] -= 1;
            items[starts[list.index()] as usize] = item;
        }
        Lists { starts, items, key: PhantomData }
    }

    #[inline]
    pub fn get(&self, list: K) -> &[T] {
        match self.starts.get(list.index()..list.index() + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use regscope_ir::Var;

    use super::*;

    #[test]
    fn items_keep_their_order() {
        let lists = Lists::of(4, &[(Var::new(2), 'a'), (Var::new(0), 'b'), (Var::new(2), 'c')]);
        assert_eq!(
            [0, 1, 2, 3].map(|list| String::from_iter(lists.get(Var::new(list)))),
            ["b", "", "ac", ""]
        );
        assert!(Lists::<Var, char>::of(2, &[]).get(Var::new(1)).is_empty());
    }
}
