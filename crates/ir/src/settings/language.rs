//! What follows from a source's language.

use super::Language;
use crate::program::Owner;

const SHADER_DEFAULTS: &str = "inline=on unroll=on fold-constants=on split-arrays=on cse=on propagate-copies=on dead-code=on \
                                          allocator=ssa naming=webs remat=on coalesce=thorough schedule=auto";

impl Language {
    /// Whether a text in it is a shader, whose defaults are a GPU compiler's.
    pub fn is_shader(self) -> bool {
        matches!(self, Self::Tgsi) || self.needs_front_end()
    }

    /// Whether a text in it is what a real compiler printed, which is checked and not run.
    pub fn is_listing(self) -> bool {
        matches!(self, Self::Amdgpu | Self::Aco | Self::Ir3 | Self::Mir)
    }

    /// Whether it is a listing whose operands are values, and in which the registers are checked.
    pub fn has_named_values(self) -> bool {
        matches!(self, Self::Aco | Self::Mir)
    }

    /// Whether it is a CPU's assembly, in which allocated code is printed and checked too.
    pub fn is_cpu_assembly(self) -> bool {
        matches!(self, Self::X86 | Self::Riscv | Self::Mips | Self::Iloc)
    }

    /// Whether it is one of the notations of courses, whose readers the page loads on first use.
    pub fn is_course(self) -> bool {
        self.is_cpu_assembly() || matches!(self, Self::Bril | Self::Llvm | Self::C | Self::Intervals)
    }

    /// The built-in target whose assembly it is.
    pub fn own_target(self) -> Option<&'static str> {
        [(Self::X86, "x86-64"), (Self::Riscv, "riscv"), (Self::Mips, "mips")]
            .iter()
            .find(|own| own.0 == self)
            .map(|own| own.1)
    }

    /// The settings in which its defaults differ from the IR's.
    pub fn defaults(self) -> &'static str {
        match self {
            _ if self.is_shader() => SHADER_DEFAULTS,
            Self::Mir => "allocator=ssa remat=on coalesce=thorough",
            Self::X86 => "memory-operands=on",
            Self::Iloc => "registers-from=0 spill-area=32768",
            Self::Intervals => "allocator=linear memory-operands=on",
            _ => "",
        }
    }

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Language::Ir => "IR",
            Language::Tgsi => "TGSI",
            Language::Wgsl => "WGSL",
            Language::Glsl => "GLSL",
            Language::Spirv => "SPIR-V",
            Language::Graph => "a graph",
            Language::Amdgpu => "AMDGPU assembly",
            Language::Aco => "ACO's IR",
            Language::Ir3 => "ir3 assembly",
            Language::X86 => "x86-64 assembly",
            Language::Riscv => "RISC-V assembly",
            Language::Mips => "MIPS assembly",
            Language::Iloc => "ILOC",
            Language::Bril => "Bril",
            Language::Llvm => "LLVM IR",
            Language::C => "C",
            Language::Mir => "MIR",
            Language::Intervals => "intervals",
        }
    }

    /// The variable that a scalar is named after. `None` if this language's reader made the name up.
    pub fn variable_of(self, name: &str) -> Option<&str> {
        if self.is_listing() {
            return name.split('.').next().filter(|_| self.has_named_values());
        }
        let stem = Owner::stem(name);
        let is_numbered = |prefix| stem.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u32>().is_ok());
        let is_temporary =
            stem.is_empty() || is_numbered("$") || self == Language::Tgsi && is_numbered("tmp");
        (!is_temporary).then_some(stem)
    }

    /// Whether the shader front end reads it, which the page loads on first use.
    pub fn needs_front_end(self) -> bool {
        matches!(self, Language::Wgsl | Language::Glsl | Language::Spirv)
    }
}

impl super::Options {
    /// Whether an allocator runs, and so has a budget.
    pub fn allocates(&self) -> bool {
        !self.language.is_listing() || self.language == Language::Mir && self.reallocate
    }
}
