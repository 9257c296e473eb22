//! A list for each of the numbers from 0 up, all in one allocation.

#[derive(Clone, Debug)]
pub struct Lists<T> {
    /// Where each list starts in `items`, and where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Puts each item on the list whose number comes with it, keeping their order.
    pub fn of(count: usize, entries: &[(u32, T)]) -> Self {
        let Some(&(_, any)) = entries.first() else { return Lists { starts: Vec::new(), items: Vec::new() } };
        let mut starts = vec![0; count + 1];
        entries.iter().for_each(|entry| starts[entry.0 as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![any; entries.len()];
        for &(list, item) in entries.iter().rev() {
            starts[list as usize] -= 1;
            items[starts[list as usize] as usize] = item;
        }
        Lists { starts, items }
    }

    #[inline]
    pub fn get(&self, list: u32) -> &[T] {
        match self.starts.get(list as usize..list as usize + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_order() {
        let lists = Lists::of(4, &[(2, 'a'), (0, 'b'), (2, 'c')]);
        assert_eq!([0, 1, 2, 3].map(|list| String::from_iter(lists.get(list))), ["b", "", "ac", ""]);
        assert!(Lists::<char>::of(2, &[]).get(1).is_empty());
    }
}
