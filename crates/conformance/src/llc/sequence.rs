//! Random straight code on a few registers, with each instruction in Regscope's IR and in LLVM's MIR.

use std::ops::Range;

use fastrand::Rng;

use super::Chip;

/// Registers are few, so that instructions meet. One more VGPR is never written, for filler.
pub const VGPRS: u8 = 8;
pub const SGPRS: u8 = 4;

/// Descriptors and a base address, which the IR leaves out and nothing writes.
const BUFFER: &str = "$sgpr32_sgpr33_sgpr34_sgpr35";
const IMAGE: &str = "$sgpr40_sgpr41_sgpr42_sgpr43_sgpr44_sgpr45_sgpr46_sgpr47";
const BASE: &str = "$sgpr32_sgpr33";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    VectorAlu,
    ScalarAlu,
    Dpp,
    VectorLoad,
    VectorStore,
    VectorAtomic,
    ScalarLoad,
    Lds,
    /// A derivative before DPP: it passes through the LDS unit, but touches no memory.
    Swizzle,
    Export,
    Barrier,
}

pub struct Step {
    pub kind: Kind,
    pub ir: String,
    pub mir: String,
    /// VGPRs: results, the data of a store or an export, and all sources.
    pub writes: Range<u8>,
    pub data: Range<u8>,
    pub reads: Vec<u8>,
}

impl Step {
    fn new(kind: Kind, ir: String, mir: String) -> Step {
        Step { kind, ir, mir, writes: 0..0, data: 0..0, reads: Vec::new() }
    }

    /// One that runs under the execution mask.
    fn vector(kind: Kind, ir: String, mir: String) -> Step {
        let (operands, memory) = mir.split_at(mir.find(" ::").unwrap_or(mir.len()));
        Step::new(kind, ir, format!("{operands}, implicit $exec{memory}"))
    }

    fn writing(self, writes: Range<u8>) -> Step {
        Step { writes, ..self }
    }

    fn reading(mut self, reads: impl IntoIterator<Item = u8>) -> Step {
        self.reads.extend(reads);
        self
    }

    fn with_data(self, data: Range<u8>) -> Step {
        Step { data: data.clone(), ..self }.reading(data)
    }
}

pub fn random(seed: u64, chip: &Chip) -> Vec<Step> {
    let mut maker = Maker { rng: Rng::with_seed(seed), chip };
    let mut steps: Vec<Step> = (0..maker.rng.u8(2..14)).map(|_| maker.step()).collect();
    if maker.rng.u8(..6) == 0 {
        let at = usize::from(maker.rng.u8(1..steps.len() as u8));
        steps.splice(at..at, maker.filler());
    }
    steps
}

/// A run of registers as the IR and as MIR spell it.
fn spell(file: char, run: &Range<u8>) -> (String, String) {
    let ir: Vec<String> = run.clone().map(|number| format!("{file}{number}")).collect();
    let mir: Vec<String> = run.clone().map(|number| format!("{file}gpr{number}")).collect();
    let ir = if run.len() > 1 { format!("({})", ir.join(", ")) } else { ir.concat() };
    (ir, format!("${}", mir.join("_")))
}

fn dwords(run: &Range<u8>) -> String {
    if run.len() > 1 { format!("DWORDX{}", run.len()) } else { "DWORD".to_owned() }
}

fn store(address: u8, data: Range<u8>) -> Step {
    let (ir, mir) = spell('v', &data);
    let mir = format!("BUFFER_STORE_{}_OFFEN {mir}, $vgpr{address}, {BUFFER}, 0, 0, 0, 0", dwords(&data));
    Step::vector(Kind::VectorStore, format!("mem[v{address}] = {ir}"), mir).reading([address]).with_data(data)
}

fn lds_store(address: u8, data: Range<u8>) -> Step {
    let (ir, mir) = spell('v', &data);
    let mir = format!("DS_WRITE_B{} $vgpr{address}, {mir}, 0, 0, implicit $m0", 32 * data.len());
    Step::vector(Kind::Lds, format!("shared[v{address}] = {ir}"), mir).reading([address]).with_data(data)
}

/// Every `out` is taken for a parameter export.
fn export(a: u8) -> Step {
    let mir = format!("EXP 32, $vgpr{a}, $vgpr{a}, $vgpr{a}, $vgpr{a}, 0, 0, 15");
    Step::vector(Kind::Export, format!("out v{a}"), mir).with_data(a..a + 1)
}

struct Maker<'a> {
    rng: Rng,
    chip: &'a Chip,
}

impl Maker<'_> {
    fn vgpr(&mut self) -> u8 {
        self.rng.u8(..VGPRS)
    }

    fn sgpr(&mut self) -> u8 {
        self.rng.u8(..SGPRS)
    }

    fn vgprs(&mut self, widths: &[u8]) -> Range<u8> {
        let width = widths[usize::from(self.rng.u8(..widths.len() as u8))];
        let first = self.rng.u8(..=VGPRS - width);
        first..first + width
    }

    fn buffer_data(&mut self) -> Range<u8> {
        self.vgprs(if self.chip.is_gfx6 { &[1, 1, 2, 4] } else { &[1, 1, 2, 3, 4] })
    }

    fn lds_data(&mut self) -> Range<u8> {
        self.vgprs(if self.chip.is_gfx6 { &[1, 1, 2] } else { &[1, 1, 2, 4] })
    }

    /// About as many operations as fill one of the counters.
    fn filler(&mut self) -> Vec<Step> {
        let counter = usize::from(self.rng.u8(..3));
        let count = self.chip.most[counter] - 3 + self.rng.u8(..5);
        let one = |_| match counter {
            super::VM => store(VGPRS, VGPRS..VGPRS + 1),
            super::LGKM => lds_store(VGPRS, VGPRS..VGPRS + 1),
            _ => export(VGPRS),
        };
        (0..count).map(one).collect()
    }

    fn step(&mut self) -> Step {
        match self.rng.u8(..20) {
            0..5 => self.vector_arithmetic(),
            5..8 => self.scalar(),
            8..13 => self.buffer(),
            13 => self.image(),
            14..17 => self.lds(),
            17..19 => export(self.vgpr()),
            _ => Step::new(Kind::Barrier, "barrier".to_owned(), "S_BARRIER".to_owned()),
        }
    }

    fn vector_arithmetic(&mut self) -> Step {
        let (d, a, b, s) = (self.vgpr(), self.vgpr(), self.vgpr(), self.sgpr());
        let step = |kind: Kind, ir: String, mir: String| {
            Step::vector(kind, format!("v{d} = {ir}"), format!("$vgpr{d} = {mir}")).writing(d..d + 1)
        };
        let float = |ir: String, mir: String| step(Kind::VectorAlu, ir, format!("{mir}, implicit $mode"));
        match self.rng.u8(..8) {
            0 => step(Kind::VectorAlu, "0".to_owned(), "V_MOV_B32_e32 0".to_owned()),
            1 => {
                float(format!("fadd v{a}, v{b}"), format!("V_ADD_F32_e32 $vgpr{a}, $vgpr{b}")).reading([a, b])
            }
            2 => float(format!("fmul s{s}, v{a}"), format!("V_MUL_F32_e32 $sgpr{s}, $vgpr{a}")).reading([a]),
            3 => {
                let mir = format!("V_MAD_F32_e64 0, $vgpr{a}, 0, $sgpr{s}, 0, $vgpr{b}, 0, 0");
                float(format!("fmad v{a}, s{s}, v{b}"), mir).reading([a, b])
            }
            4 => float(format!("rcp v{a}"), format!("V_RCP_F32_e32 $vgpr{a}")).reading([a]),
            5 => float("interp_mov k, m0".to_owned(), "V_INTERP_MOV_F32 2, 0, 0, implicit $m0".to_owned()),
            _ if self.chip.is_gfx6 => {
                step(Kind::Swizzle, format!("ddx v{a}"), format!("DS_SWIZZLE_B32 $vgpr{a}, 0, 0"))
                    .reading([a])
            }
            _ => {
                let mir = format!("V_MOV_B32_dpp undef $vgpr{d}, $vgpr{a}, 245, 15, 15, 1");
                step(Kind::Dpp, format!("ddx v{a}"), mir).reading([a])
            }
        }
    }

    fn scalar(&mut self) -> Step {
        let (d, a, b, v) = (self.sgpr(), self.sgpr(), self.sgpr(), self.vgpr());
        match self.rng.u8(..8) {
            0 => Step::new(Kind::ScalarAlu, format!("m0 = s{a}"), format!("$m0 = S_MOV_B32 $sgpr{a}")),
            1 => {
                let mir = format!("$sgpr{d} = S_ADD_I32 $sgpr{a}, $sgpr{b}, implicit-def $scc");
                Step::new(Kind::ScalarAlu, format!("s{d} = add s{a}, s{b}"), mir)
            }
            2 | 3 => {
                let mir = format!("$sgpr{d} = V_READFIRSTLANE_B32 $vgpr{v}");
                Step::vector(Kind::VectorAlu, format!("s{d} = v{v}"), mir).reading([v])
            }
            4 => {
                let mir = format!("$sgpr{d} = S_LOAD_DWORD_IMM {BASE}, 0, 0");
                Step::new(Kind::ScalarLoad, format!("s{d} = ldc k"), mir)
            }
            5 => {
                let mir = format!("$sgpr{d} = S_LOAD_DWORD_SGPR {BASE}, $sgpr{a}, 0");
                Step::new(Kind::ScalarLoad, format!("s{d} = ldc k, s{a}"), mir)
            }
            _ => {
                let width = 1 << self.rng.u8(..3);
                let run = d / width * width..(d / width + 1) * width;
                let (ir, mir) = spell('s', &run);
                let mir = format!("{mir} = S_LOAD_{}_SGPR {BASE}, $sgpr{a}, 0", dwords(&run));
                Step::new(Kind::ScalarLoad, format!("{ir} = mem[s{a}]"), mir)
            }
        }
    }

    fn buffer(&mut self) -> Step {
        let (d, a, s, run) = (self.vgpr(), self.vgpr(), self.sgpr(), self.buffer_data());
        let ((ir, mir), width) = (spell('v', &run), dwords(&run));
        match self.rng.u8(..10) {
            0..3 => {
                let mir = format!("{mir} = BUFFER_LOAD_{width}_OFFEN $vgpr{a}, {BUFFER}, 0, 0, 0, 0");
                Step::vector(Kind::VectorLoad, format!("{ir} = mem[v{a}]"), mir).writing(run).reading([a])
            }
            3 => {
                let mir = format!("{mir} = BUFFER_LOAD_{width}_OFFSET {BUFFER}, $sgpr{s}, 0, 0, 0");
                Step::vector(Kind::VectorLoad, format!("{ir} = mem[s{s}]"), mir).writing(run)
            }
            4 => {
                let mir = format!("$vgpr{d} = BUFFER_LOAD_DWORD_OFFEN $vgpr{a}, {BUFFER}, 0, 0, 0, 0");
                Step::vector(Kind::VectorLoad, format!("v{d} = ldc k, v{a}"), mir)
                    .writing(d..d + 1)
                    .reading([a])
            }
            5 => {
                let mir =
                    format!("$vgpr{d} = BUFFER_ATOMIC_ADD_OFFEN_RTN $vgpr{d}, $vgpr{a}, {BUFFER}, 0, 0, 1");
                let atomic =
                    Step::vector(Kind::VectorAtomic, format!("v{d} = atomic_add mem[v{a}], v{d}"), mir);
                atomic.writing(d..d + 1).reading([a]).with_data(d..d + 1)
            }
            // One word only: with a scalar address, a wide store's wait state depends on its encoding.
            6 => {
                let mir = format!("BUFFER_STORE_DWORD_OFFSET $vgpr{d}, {BUFFER}, $sgpr{s}, 0, 0, 0");
                Step::vector(Kind::VectorStore, format!("mem[s{s}] = v{d}"), mir).with_data(d..d + 1)
            }
            _ => store(a, run),
        }
    }

    fn image(&mut self) -> Step {
        let (d, a, data) = (self.vgpr(), self.vgpr(), self.vgprs(&[4]));
        let read = |ir: &str, mir: &str, rest: String| {
            let mir = format!("$vgpr{d} = IMAGE_{mir}_V1_V1 $vgpr{a}, {IMAGE}, {rest}");
            Step::vector(Kind::VectorLoad, format!("v{d} = {ir} t, v{a}"), mir).writing(d..d + 1).reading([a])
        };
        match self.rng.u8(..6) {
            0..3 => read("tex", "SAMPLE", format!("{BUFFER}, 1, 0, 0, 0, 0, 0, 0, 0 :: (load (s32))")),
            3 => read("txf", "LOAD", "1, 0, 0, 0, 0, 0, 0, 0 :: (load (s32))".to_owned()),
            4 => read("txq", "GET_RESINFO", "1, 0, 0, 0, 0, 0, 0".to_owned()),
            _ => {
                let (ir, mir) = spell('v', &data);
                let mir = format!(
                    "IMAGE_STORE_V4_V1 {mir}, $vgpr{a}, {IMAGE}, 15, 0, 0, 0, 0, 0, 0, 0 :: (store (s128))"
                );
                Step::vector(Kind::VectorStore, format!("txs t, v{a}, {ir}"), mir)
                    .reading([a])
                    .with_data(data)
            }
        }
    }

    fn lds(&mut self) -> Step {
        let (d, a, b, run) = (self.vgpr(), self.vgpr(), self.vgpr(), self.lds_data());
        match self.rng.u8(..6) {
            0..3 => {
                let (ir, mir) = spell('v', &run);
                let mir = format!("{mir} = DS_READ_B{} $vgpr{a}, 0, 0, implicit $m0", 32 * run.len());
                Step::vector(Kind::Lds, format!("{ir} = shared[v{a}]"), mir).writing(run).reading([a])
            }
            3 => {
                let mir = format!("$vgpr{d} = DS_ADD_RTN_U32 $vgpr{a}, $vgpr{b}, 0, 0, implicit $m0");
                let atomic = Step::vector(Kind::Lds, format!("v{d} = atomic_add shared[v{a}], v{b}"), mir);
                atomic.writing(d..d + 1).reading([a, b])
            }
            _ => lds_store(a, run),
        }
    }
}
