//! Basic blocks, as ranges of a function's instructions, in layout order.

use regscope_ir::{Function, Op};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct Block {
    pub start: usize,
    pub end: usize,
    /// The next block if control falls into it, then the target of a jump.
    pub succs: SmallVec<[u32; 2]>,
    pub preds: SmallVec<[u32; 2]>,
}

impl Block {
    pub fn insts(&self) -> std::ops::Range<usize> {
        self.start..self.end
    }
}

/// The first block starts with `Params`, so nothing jumps to it.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub blocks: Vec<Block>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        let body = &function.body;
        let mut blocks: Vec<Block> = Vec::with_capacity(2 * function.labels.len() + 1);
        let mut block_at = cranelift_entity::SecondaryMap::with_capacity(function.labels.len());
        let (mut has_ended, mut follows_label) = (true, false);
        for (index, inst) in body.iter().enumerate() {
            let is_label = matches!(inst.op, Op::Label(_));
            // Labels in a row start one block.
            if has_ended || is_label && !follows_label {
                if let Some(last) = blocks.last_mut() {
                    last.end = index;
                }
                blocks.push(Block {
                    start: index,
                    end: body.len(),
                    succs: SmallVec::new(),
                    preds: SmallVec::new(),
                });
            }
            (has_ended, follows_label) = (inst.op.ends_block(), is_label);
            if let Op::Label(label) = inst.op {
                block_at[label] = blocks.len() as u32 - 1;
            }
        }
        for from in 0..blocks.len() {
            let last = body[blocks[from].end - 1].op;
            let next = (last.falls_through() && from + 1 < blocks.len()).then_some(from as u32 + 1);
            for to in next.into_iter().chain(last.jump_target().map(|label| block_at[label])) {
                blocks[from].succs.push(to);
                blocks[to as usize].preds.push(from as u32);
            }
        }
        Cfg { blocks }
    }

    pub fn block_of(&self, inst: usize) -> usize {
        self.blocks.partition_point(|block| block.end <= inst)
    }

    /// A depth-first walk from the entry: the reachable blocks in preorder, and in postorder.
    pub fn depth_first(&self) -> (Vec<u32>, Vec<u32>) {
        let [mut preorder, mut postorder] = [(); 2].map(|_| Vec::with_capacity(self.blocks.len()));
        preorder.push(0);
        let mut seen = vec![false; self.blocks.len()];
        let mut stack = vec![(0u32, self.blocks[0].succs.iter().rev())];
        while let Some((block, succs)) = stack.last_mut() {
            if let Some(&next) = succs.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                preorder.push(next);
                stack.push((next, self.blocks[next as usize].succs.iter().rev()));
            } else {
                postorder.push(*block);
                stack.pop();
            }
        }
        (preorder, postorder)
    }
}
