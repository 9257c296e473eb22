//! Where each component of a TGSI register lives.
//!
//! It is a variable, unless its register is addressed indirectly: then it is an element of an
//! array, one array per component. Constants are loaded at each use, and immediates are literals.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Expr, literal};
use crate::ir::tree::Program;
use crate::ir::{Array, ArrayInfo, Op, Opcode, Operand, Space, Type, Var, VarInfo};
use crate::tgsi::declarations::Declarations;
use crate::tgsi::syntax::{self, CHANNEL_NAMES, Channel, File, Indirect, Register};

type Component = (Register, Channel);

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Var(Var),
    Element { array: Array, index: Operand, offset: u32 },
}

impl Place {
    pub fn load(self) -> Expr {
        match self {
            Place::Var(var) => Expr::copy(var),
            Place::Element { array, index, offset } => {
                Expr::new(Op::Load(Space::Array(array)), [index, Operand::Int(offset)])
            }
        }
    }

    pub fn assign(self, code: &mut Builder, expr: Expr) {
        match self {
            _ if expr == self.load() => {}
            Place::Var(var) => code.emit([var], expr),
            Place::Element { array, index, offset } => {
                let args = [index, Operand::Int(offset), code.value(expr)];
                code.emit([], Expr::new(Op::Store(Space::Array(array)), args));
            }
        }
    }
}

pub struct Storage<'a> {
    declarations: &'a Declarations,
    /// The indices that each indirectly addressed register shares an array with.
    indexed: FxHashMap<Register, RangeInclusive<u32>>,
    vars: BTreeMap<Component, Var>,
    /// By their first element.
    arrays: FxHashMap<Component, Array>,
    /// TGSI has no types, so an input's or a constant's is that of the first opcode to read it.
    types: FxHashMap<Component, Type>,
    outputs: Vec<Component>,
}

impl<'a> Storage<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        let mut indexed = FxHashMap::default();
        for &(file, id) in &declarations.indexed {
            let indices = declarations.indexed_range(file, id);
            for index in indices.clone() {
                // The whole file, which sorts first, takes in every array of that file.
                let entry = indexed.entry(Register::new(file, index));
                entry.or_insert_with(|| indices.clone());
            }
        }
        let outputs = (declarations.in_file(File::Output)).flat_map(|(&register, declared)| {
            let is_output = |&c: &Channel| declared.mask.contains(c) || declared.written.contains(c);
            (0..4).filter(is_output).map(move |c| (register, c))
        });
        Storage {
            declarations,
            indexed,
            vars: BTreeMap::new(),
            arrays: FxHashMap::default(),
            types: FxHashMap::default(),
            outputs: outputs.collect(),
        }
    }

    /// Copies the inputs and immediates that are addressed indirectly into their arrays.
    pub fn fill_arrays(&mut self, code: &mut Builder) {
        for (&register, declared) in &self.declarations.registers {
            if register.file.is_writable() || !self.indexed.contains_key(&register) {
                continue;
            }
            code.span = declared.span;
            for channel in declared.mask.channels() {
                let value = self.read_direct(code, (register, channel), Type::Any);
                (self.direct_place(code, (register, channel))).assign(code, value);
            }
        }
    }

    pub fn read(&mut self, code: &mut Builder, source: &syntax::Operand, channel: Channel, ty: Type) -> Expr {
        let register = source.register;
        match source.indirect {
            None => self.read_direct(code, (register, channel), ty),
            Some(indirect) if register.file == File::Constant => {
                let mut address = self.address(code, indirect);
                let offset = indirect.offset.cast_unsigned();
                // The offset becomes part of the uniform's name, which cannot hold a sign.
                let index = if indirect.offset < 0 {
                    address = code.compute(Opcode::Add, [address, Operand::Int(offset)]);
                    0
                } else {
                    offset
                };
                let first = (Register { index, ..register }, channel);
                self.constant(code, first, ty, Some(address))
            }
            Some(_) => self.place(code, source, channel).load(),
        }
    }

    fn read_direct(&mut self, code: &mut Builder, component: Component, ty: Type) -> Expr {
        let (register, channel) = component;
        match register.file {
            File::Immediate => {
                let bits = self.declarations.immediates[&register.index][usize::from(channel)];
                Expr::copy(literal(bits))
            }
            File::Constant => self.constant(code, component, ty, None),
            File::Input | File::SystemValue => {
                let var = self.var(code, component);
                code.function.vars[var].ty = self.settle_type(component, ty);
                Expr::copy(var)
            }
            _ => self.direct_place(code, component).load(),
        }
    }

    fn constant(
        &mut self,
        code: &mut Builder,
        component: Component,
        ty: Type,
        address: Option<Operand>,
    ) -> Expr {
        let opcode = match self.settle_type(component, ty) {
            Type::I32 => Opcode::Ldc,
            _ => Opcode::Fldc,
        };
        Expr::new(Op::Resource(opcode, code.symbol(name(component))), address)
    }

    fn settle_type(&mut self, component: Component, ty: Type) -> Type {
        let ty = if ty == Type::Any { Type::F32 } else { ty };
        *self.types.entry(component).or_insert(ty)
    }

    pub fn address(&mut self, code: &mut Builder, indirect: Indirect) -> Operand {
        let expr = self.read_direct(code, (indirect.address, indirect.channel), Type::I32);
        code.value(expr)
    }

    pub fn place(&mut self, code: &mut Builder, operand: &syntax::Operand, channel: Channel) -> Place {
        let Some(indirect) = operand.indirect else {
            return self.direct_place(code, (operand.register, channel));
        };
        let file = operand.register.file;
        let named = self.declarations.indexed_range(file, indirect.array);
        let member = Register::new(file, *named.start());
        let (array, first) = self.array(code, (member, channel));
        Place::Element {
            array,
            index: self.address(code, indirect),
            // An index counts from the start of the file, not of the array.
            offset: indirect.offset.cast_unsigned().wrapping_sub(first),
        }
    }

    fn direct_place(&mut self, code: &mut Builder, component: Component) -> Place {
        if !self.indexed.contains_key(&component.0) {
            return Place::Var(self.var(code, component));
        }
        let (array, first) = self.array(code, component);
        Place::Element { array, index: Operand::Int(component.0.index - first), offset: 0 }
    }

    fn var(&mut self, code: &mut Builder, component: Component) -> Var {
        let (register, channel) = component;
        *self.vars.entry(component).or_insert_with(|| {
            code.function.vars.push(VarInfo {
                vector: (register.file == File::Temporary).then_some((register.index, channel)),
                ..VarInfo::named(name(component))
            })
        })
    }

    /// The array that holds a component, and the register index of its first element.
    fn array(&mut self, code: &mut Builder, (register, channel): Component) -> (Array, u32) {
        let (first, last) = self.indexed[&register].clone().into_inner();
        let head = Register::new(register.file, first);
        let array = self.arrays.entry((head, channel)).or_insert_with(|| {
            code.function.arrays.push(ArrayInfo {
                name: name((head, channel)).replace('.', &format!("to{last}.")),
                len: last - first + 1,
                ty: Type::F32,
                base: None,
                span: self.declarations.registers[&head].span,
            })
        });
        (*array, first)
    }

    /// The value of each output component. One that nothing writes is 0 and takes no register.
    pub fn outputs(&mut self, code: &mut Builder) -> Vec<Operand> {
        let outputs = self.outputs.clone();
        let value = |(register, channel)| {
            let written = self.declarations.registers[&register].written;
            if !written.contains(channel) && !self.indexed.contains_key(&register) {
                return Operand::Int(0);
            }
            let place = self.direct_place(code, (register, channel));
            code.value(place.load())
        };
        outputs.into_iter().map(value).collect()
    }

    /// Lists the program's inputs and results.
    pub fn describe_interface(&self, program: &mut Program) {
        let is_input = |register: &Register| matches!(register.file, File::Input | File::SystemValue);
        let read = self.vars.iter().filter(|((register, _), _)| is_input(register));
        let body = &mut program.functions[0].body;
        body.params = read.map(|(_, &var)| var.into()).collect();
        body.params_span = self.declarations.inputs_span.unwrap_or_default();

        program.result_names = self.outputs.iter().copied().map(name).collect();
        program.pixel_position =
            self.declarations.position.map(|register| name((register, 0)).replace(".x", ""));
        let loaded: FxHashSet<&String> = program.symbols.values().collect();
        program.unread_inputs = (self.declarations.registers.keys())
            .filter(|register| is_input(register) || register.file == File::Constant)
            .flat_map(|&register| (0..4).map(move |channel| (register, channel)))
            .filter(|component| !self.vars.contains_key(component))
            .map(name)
            .filter(|name| !loaded.contains(name))
            .collect();
    }
}

fn name((register, channel): Component) -> String {
    let outer = match register.outer {
        None => String::new(),
        Some(buffer) if register.file == File::Constant => format!("buffer{buffer}."),
        Some(vertex) => format!("vertex{vertex}."),
    };
    let file = match register.file {
        File::Temporary => "t".to_owned(),
        file => file.name().to_lowercase(),
    };
    let letter = CHANNEL_NAMES[usize::from(channel)];
    format!("{outer}{file}{}.{letter}", register.index)
}
