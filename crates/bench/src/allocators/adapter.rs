//! A function as regalloc2 takes it: SSA with block parameters, without copies or critical edges.

use regalloc2::{Block, Inst, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, VReg};
use regscope_backend::analysis::{Flow, Ssa, Value};
use regscope_ir::{Function, Op};

/// Whether an instruction must match one for one, as opposed to only moving values or control.
pub fn is_real(op: Op) -> bool {
    !matches!(op, Op::Label(_) | Op::Jump(_) | Op::Mov | Op::Swap | Op::Nop)
}

#[derive(Default)]
pub struct AdaptedBlock {
    pub insts: std::ops::Range<usize>,
    pub succs: Vec<Block>,
    preds: Vec<Block>,
    params: Vec<VReg>,
    /// For its successor's parameters.
    args: Vec<VReg>,
}

pub struct AdaptedInst {
    /// The function's instruction, unless this is a jump.
    pub source: Option<usize>,
    operands: Vec<Operand>,
    is_ret: bool,
    is_branch: bool,
}

pub struct Adapted {
    pub blocks: Vec<AdaptedBlock>,
    pub insts: Vec<AdaptedInst>,
    /// For each of the function's blocks, its own, and that of each edge that had to be split.
    pub block_of: Vec<(usize, Vec<Option<usize>>)>,
    vregs: usize,
}

pub fn environment(budget: u32) -> MachineEnv {
    let mut registers = PRegSet::empty();
    (0..budget as usize).for_each(|number| registers.add(PReg::new(number, RegClass::Int)));
    MachineEnv {
        preferred_regs_by_class: [registers, PRegSet::empty(), PRegSet::empty()],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

impl Adapted {
    pub fn of(function: &Function, flow: &Flow) -> Adapted {
        let (cfg, ssa) = (&flow.cfg, Ssa::of(function, &flow.cfg, &flow.liveness));
        let index = |value: Value| value.as_u32() as usize;
        let mut copy_of = vec![None; ssa.values.len()];
        for at in (0..function.body.len()).filter(|&at| function.body[at].op == Op::Mov) {
            ssa.operands(at)[0].into_iter().for_each(|value| copy_of[index(value)] = ssa.operands(at)[1]);
        }
        let (mut numbers, mut vregs) = (vec![None; ssa.values.len()], 0);
        let mut vreg = |value: Value| {
            let origin =
                std::iter::successors(Some(value), |&value| copy_of[index(value)]).last().unwrap_or(value);
            let number = numbers[index(origin)].get_or_insert_with(|| {
                vregs += 1;
                vregs - 1
            });
            VReg::new(*number, RegClass::Int)
        };

        let mut ids = 0..;
        let mut number = |block: &regscope_backend::analysis::Block| {
            let is_critical =
                |&succ: &u32| block.succs.len() > 1 && cfg.blocks[succ as usize].preds.len() > 1;
            (
                ids.next().unwrap_or(0),
                block.succs.iter().map(|succ| is_critical(succ).then(|| ids.next()).flatten()).collect(),
            )
        };
        let block_of: Vec<(usize, Vec<Option<usize>>)> = cfg.blocks.iter().map(&mut number).collect();
        let mut blocks: Vec<AdaptedBlock> = (0..ids.start).map(|_| AdaptedBlock::default()).collect();
        let (mut insts, mut edges_seen) = (Vec::new(), vec![0; cfg.blocks.len()]);
        let jump = || AdaptedInst { source: None, operands: Vec::new(), is_ret: false, is_branch: true };
        for ((block, (own, splits)), phis) in cfg.blocks.iter().zip(&block_of).zip(&ssa.phis) {
            let start = insts.len();
            blocks[*own].params = phis.iter().map(|phi| vreg(phi.value)).collect();
            for (at, inst) in
                block.insts().zip(&function.body[block.insts()]).filter(|(_, inst)| is_real(inst.op))
            {
                let operand = |(position, value): (usize, &Option<Value>)| {
                    let make = match inst.op {
                        Op::Params => Operand::any_def,
                        Op::Ret => Operand::any_use,
                        _ if position < inst.defs.len() => Operand::reg_def,
                        _ => Operand::reg_use,
                    };
                    value.map(|value| make(vreg(value)))
                };
                let operands = ssa.operands(at).iter().enumerate().filter_map(operand).collect();
                insts.push(AdaptedInst {
                    source: Some(at),
                    operands,
                    is_ret: inst.op == Op::Ret,
                    is_branch: matches!(inst.op, Op::Branch(..)),
                });
            }
            insts.extend((block.succs.len() == 1).then(jump));
            blocks[*own].insts = start..insts.len();
            for (&succ, split) in block.succs.iter().zip(splits) {
                let (succ, mut from) = (succ as usize, *own);
                let mut connect = |from: usize, to: usize| {
                    blocks[from].succs.push(Block::new(to));
                    blocks[to].preds.push(Block::new(from));
                };
                split.iter().for_each(|&split| connect(std::mem::replace(&mut from, split), split));
                connect(from, block_of[succ].0);
                if split.is_some() {
                    blocks[from].insts = insts.len()..insts.len() + 1;
                    insts.push(jump());
                }
                blocks[from]
                    .args
                    .extend(ssa.phis[succ].iter().map(|phi| vreg(phi.sources[edges_seen[succ]])));
                edges_seen[succ] += 1;
            }
        }
        Adapted { blocks, insts, block_of, vregs }
    }
}

impl regalloc2::Function for Adapted {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].succs
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].preds
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.insts[inst.index()].is_ret
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.insts[inst.index()].is_branch
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].args
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.insts[inst.index()].operands
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.vregs
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
