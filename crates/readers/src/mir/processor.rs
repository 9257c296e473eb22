//! A target's account of MIR's names, with room for those that it lacks.

use regscope_ir::order::Order;
use regscope_ir::pairing::{Mask, Part, Place};
use regscope_ir::targets::{File, MOST_BYTES, MirTable, Target, UNKNOWN, expand};
use regscope_ir::{Class, Error, Reg, Result, limits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Parts, slice};
use super::syntax::{Block, Kind};
use crate::assembly::table::matches;

/// Further classes that the target lacks share the last file.
const MOST_ADDED_FILES: usize = 24;
/// Of a tuple.
const MOST_MEMBERS: usize = 32;
/// Without a table, it is not known how many registers a class has.
const ADDED_REGISTERS: u32 = 64;

/// How a class's values lie in registers.
#[derive(Clone, Copy)]
pub struct Shape {
    pub class: Class,
    /// Of each register.
    pub bytes: u16,
    pub registers: u16,
}

pub struct Processor<'a> {
    pub target: Target,
    pub table: MirTable,
    registers: FxHashMap<String, Parts>,
    subregisters: FxHashMap<String, (u16, u16)>,
    classes: FxHashMap<&'a str, Shape>,
    rematerializable: Vec<String>,
    accesses: Vec<(Vec<String>, u16)>,
    constant: Vec<Place>,
    reserved: Vec<Reg>,
    /// The first register that the target lacks.
    first_added: Reg,
    /// Those that no allocator gives out.
    special: Vec<bool>,
    /// For each of the target's classes.
    first_members: Vec<Reg>,
}

/// A register's name as MIR writes it.
pub fn sigilled(target: &Target, reg: Reg) -> String {
    format!("${}", target.register_name(reg).trim_start_matches('$'))
}

impl<'a> Processor<'a> {
    pub fn new<'b>(target: &Target, blocks: impl Iterator<Item = &'b Block<'a>>) -> Result<Self>
    where
        'a: 'b,
    {
        let (mut target, table) = (target.clone(), target.mir.clone().unwrap_or_default());
        target.mir.get_or_insert_default();
        if target.name == UNKNOWN {
            target.files.clear();
        }
        let count = target.files.iter().map(File::capacity).sum::<u32>() as u16;
        let mut own = Processor {
            rematerializable: expand(table.rematerializable.as_deref().unwrap_or("*")),
            accesses: table.accesses.iter().map(|row| (expand(&row.names), row.bytes)).collect(),
            reserved: target.own_convention().map(|convention| convention.reserved).unwrap_or_default(),
            target,
            table,
            registers: FxHashMap::default(),
            subregisters: FxHashMap::default(),
            classes: FxHashMap::default(),
            constant: Vec::new(),
            first_added: Reg(count),
            special: Vec::new(),
            first_members: Vec::new(),
        };
        own.read_table()?;
        own.make_room(blocks)?;

        let is_special = |reg: Reg| own.target.file_of(reg).budget == 0 || own.is_reserved(reg);
        own.special = (0..own.target.register_count() as u16).map(Reg).map(is_special).collect();
        Ok(own)
    }

    fn read_table(&mut self) -> Result<()> {
        let (target, table) = (&self.target, &self.table);
        let mut named: FxHashMap<String, Part> = FxHashMap::default();
        for reg in (0..self.first_added.0).map(Reg) {
            let bytes = table.bytes.get(&target.file_of(reg).name).copied().unwrap_or(MOST_BYTES);
            let (name, part) = (target.register_name(reg), Part { place: Place::Reg(reg), start: 0, bytes });
            let others =
                [&target.parts, &target.aliases].into_iter().filter_map(|names| names.get(&name)).flatten();
            named.extend(others.chain([&name]).map(|name| (name.trim_start_matches('$').to_owned(), part)));
        }
        let unfit =
            |field: &str, problem: String| Error::new(format!("in the target's `mir.{field}`: {problem}"));
        let find = |named: &FxHashMap<String, Part>, list: &str, field: &str| -> Result<Vec<Place>> {
            let place = |name: &String| {
                named
                    .get(name)
                    .map(|part| part.place)
                    .ok_or_else(|| unfit(field, format!("`{name}` is not a register")))
            };
            expand(list).iter().map(place).collect()
        };
        for row in &table.parts {
            let (names, wholes) = (expand(&row.names), find(&named, &row.of, "parts")?);
            if names.len() != wholes.len() {
                return Err(unfit("parts", format!("`{}` and `{}` are not as many", row.names, row.of)));
            }
            named.extend(names.into_iter().zip(wholes.into_iter().map(|place| Part {
                place,
                start: row.start,
                bytes: row.bytes,
            })));
        }
        for row in &table.masks {
            find(&named, &row.keeps, "masks")?;
        }
        self.constant = find(&named, &table.constant, "constant")?;
        let zero = find(&named, &table.zero, "zero")?;
        for (name, part) in named {
            let place = if zero.contains(&part.place) { Place::Number(0) } else { part.place };
            self.registers.insert(name, [Part { place, ..part }].into());
        }
        for row in &table.subregisters {
            let starts = std::iter::successors(Some(row.start), |start| start.checked_add(row.step));
            let ranges = starts.take_while(|&start| start < MOST_BYTES).map(|start| (start, row.bytes));
            self.subregisters.extend(expand(&row.names).into_iter().zip(ranges));
        }
        Ok(())
    }

    /// Adds a file for each class that the target lacks, and one for the registers.
    fn make_room<'b>(&mut self, blocks: impl Iterator<Item = &'b Block<'a>>) -> Result<()>
    where
        'a: 'b,
    {
        let rows: Vec<_> = self.table.classes.iter().map(|row| expand(&row.names)).collect();
        let (mut classes, mut names, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for operand in blocks.flat_map(|block| &block.instructions).flat_map(|inst| &inst.operands) {
            match operand.kind {
                Kind::Virtual { class, .. } if !class.is_empty() && seen.insert(class) => classes.push(class),
                Kind::Physical(name) if !self.registers.contains_key(name) && seen.insert(operand.text) => {
                    // A tuple's name is those of its registers.
                    let members: Option<Vec<&Parts>> =
                        name.split('_').map(|own| self.registers.get(own)).collect();
                    match members.filter(|members| members.len() <= MOST_MEMBERS) {
                        Some(members) => {
                            let parts = members.into_iter().flatten().copied().collect();
                            self.registers.insert(name.to_owned(), parts);
                        }
                        None => names.push(name.to_owned()),
                    }
                }
                _ => {}
            }
        }
        let row_of =
            |class: &str| rows.iter().position(|row| row.iter().any(|pattern| matches(pattern, class)));
        let is_known = |class: &str| row_of(class).is_some() || self.target.class_named(class).is_some();
        // A target without classes has one kind of value.
        let has_rows = !rows.is_empty() || self.target.files.is_empty();
        let lacking: Vec<&str> =
            classes.iter().copied().filter(|class| has_rows && !is_known(class)).collect();
        let file = |name: &str, title: &str, size: u32, names: Vec<String>| {
            let [name, title, prefix] = [name, title, "r"].map(str::to_owned);
            File { name, title, prefix, size, budget: size, width: 1, names, ..File::default() }
        };
        for class in lacking.iter().take(MOST_ADDED_FILES) {
            self.target.files.push(file(class, &format!("{class} values"), ADDED_REGISTERS, Vec::new()));
        }
        let last_added = Class(self.target.files.len().saturating_sub(1) as u8);
        let first: usize = self.target.files.iter().map(|file| file.capacity() as usize).sum();
        if first + names.len() > limits::REGISTERS {
            return Err(Error::new(format!(
                "the code names more than the limit of {} registers",
                limits::REGISTERS
            )));
        }
        for (name, reg) in names.iter().zip(first as u16..) {
            self.registers.insert(
                name.clone(),
                [Part { place: Place::Reg(Reg(reg)), start: 0, bytes: MOST_BYTES }].into(),
            );
        }
        if !names.is_empty() || first == 0 {
            self.target.files.push(file("physical", "Named registers", names.len().max(1) as u32, names));
        }
        let all = (0..self.target.class_names().count() as u8).map(Class);
        self.first_members = all.map(|class| self.target.class_members(class)[0]).collect();
        for class in classes {
            let row = row_of(class).map(|row| &self.table.classes[row]);
            let own = self.target.class_named(row.map_or(class, |row| &row.class));
            let own = own.unwrap_or(if has_rows { last_added } else { Class::MAIN });
            let whole = self.bytes_in(own);
            let bits = || class.split('_').find_map(|word| word.parse::<u16>().ok());
            let registers =
                row.and_then(|row| row.registers.map(u16::from).or_else(|| Some(bits()? / 8 / whole)));
            let bytes = row.and_then(|row| row.bytes).unwrap_or(whole);
            self.classes.insert(
                class,
                Shape { class: own, bytes, registers: registers.unwrap_or(1).clamp(1, MOST_MEMBERS as u16) },
            );
        }
        Ok(())
    }

    pub fn first_of(&self, class: Class) -> Reg {
        self.first_members[class.index()]
    }

    fn bytes_in(&self, class: Class) -> u16 {
        let file = &self.target.file_of(self.first_of(class)).name;
        self.table.bytes.get(file).copied().unwrap_or(MOST_BYTES)
    }

    pub fn shape(&self, class: &str) -> Shape {
        let by_default = || Shape { class: Class::MAIN, bytes: self.bytes_in(Class::MAIN), registers: 1 };
        self.classes.get(class).copied().unwrap_or_else(by_default)
    }

    /// One that the text names.
    pub fn register(&self, name: &str) -> Parts {
        self.registers.get(name).cloned().unwrap_or_default()
    }

    /// The bytes of `whole` that an index names. `sub1_sub2` is two of them, and `qsub1_then_dsub` one within another.
    pub fn subregister(&self, whole: &[Part], name: &str) -> Option<Parts> {
        let cut = |of: &[Part], name: &str| {
            let &(start, bytes) = self.subregisters.get(name)?;
            Some(slice(of, start, bytes)).filter(|parts| !parts.is_empty())
        };
        cut(whole, name).or_else(|| {
            let (mut words, mut members) = (name.split('_').take(4 * MOST_MEMBERS), Vec::<Parts>::new());
            while let Some(word) = words.next() {
                let member =
                    if word == "then" { cut(&members.pop()?, words.next()?) } else { cut(whole, word) };
                members.push(member?);
            }
            (members.len() <= MOST_MEMBERS).then(|| members.into_iter().flatten().collect())
        })
    }

    /// For each part, the shortest of its names.
    pub fn names(&self) -> FxHashMap<Part, &str> {
        let mut names = FxHashMap::<Part, &str>::default();
        for (name, parts) in self.registers.iter().filter(|own| own.1.len() == 1) {
            let known = names.entry(parts[0]).or_insert(name);
            // RISC-V's `f0` is only Regscope's name for `f0_d`.
            *known = std::cmp::max_by_key(*known, name, |name| {
                (name.ends_with("_d"), std::cmp::Reverse((name.len(), *name)))
            });
        }
        names
    }

    pub fn aliases(&self) -> Vec<(String, String)> {
        let alias = |(name, parts): (&String, &Parts)| {
            let Place::Reg(reg) = parts.first()?.place else { return None };
            Some((format!("${name}"), sigilled(&self.target, reg))).filter(|names| names.0 != names.1)
        };
        let mut aliases: Vec<_> = self.registers.iter().filter_map(alias).collect();
        aliases.order();
        aliases
    }

    pub fn is_rematerializable(&self, opcode: &str) -> bool {
        self.rematerializable.iter().any(|pattern| matches(pattern, opcode))
    }

    /// The size of what a load or a store moves, if the table has it.
    pub fn access(&self, opcode: &str) -> Option<u16> {
        self.accesses.iter().find(|row| row.0.iter().any(|pattern| matches(pattern, opcode))).map(|row| row.1)
    }

    /// What else is lost when a part is written of a register in the same file as `reg`.
    pub fn cleared_with(&self, part: Part, reg: Reg) -> Option<Part> {
        let sizes = self.table.clearing.get(&self.target.file_of(reg).name)?;
        (part.start == 0 && sizes.contains(&part.bytes)).then_some(Part {
            start: part.bytes,
            bytes: MOST_BYTES,
            ..part
        })
    }

    pub fn is_reserved(&self, reg: Reg) -> bool {
        self.reserved.contains(&reg)
    }

    pub fn is_constant(&self, place: Place) -> bool {
        matches!(place, Place::Number(_)) || self.constant.contains(&place)
    }

    pub fn is_special(&self, reg: Reg) -> bool {
        self.special[reg.index()]
    }

    /// Whether the target lacks it, so that what it overlaps is not known.
    pub fn is_added(&self, reg: Reg) -> bool {
        reg >= self.first_added
    }

    /// That of an operand: a name, a list, or a log's list that is cut short.
    pub fn mask(&self, text: &str) -> Mask {
        let listed: Vec<&str> =
            text.split([' ', ',', '(', ')', '>']).filter_map(|word| word.strip_prefix('$')).collect();
        let kept_by = |names: &mut dyn Iterator<Item = &str>| {
            let mut kept: Vec<u16> =
                self.special.iter().map(|&is_special| u16::from(is_special) * MOST_BYTES).collect();
            for part in
                names.filter_map(|name| self.registers.get(name)).flatten().filter(|part| part.start == 0)
            {
                if let Place::Reg(reg) = part.place {
                    kept[reg.index()] = kept[reg.index()].max(part.bytes);
                }
            }
            kept
        };
        let of_row = |keeps: &str| kept_by(&mut expand(keeps).iter().map(String::as_str));
        let shown = kept_by(&mut listed.iter().copied());
        let more = text.split_once(" and ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u32>().ok());
        let covers = |kept: &[u16]| kept.iter().zip(&shown).all(|(kept, shown)| kept >= shown);
        let is_meant = |row: &&regscope_ir::targets::MaskRow| match more {
            Some(more) => row.printed == more.checked_add(listed.len() as u32) && covers(&of_row(&row.keeps)),
            None => row.name == text,
        };
        if let Some(row) = self.table.masks.iter().find(is_meant) {
            return Mask { kept: of_row(&row.keeps), is_complete: true };
        }
        match (&self.target.convention, text.contains(['<', '('])) {
            (_, true) if more.is_none() => Mask { kept: shown, is_complete: true },
            (Some(convention), _) if self.table.masks.is_empty() => {
                let names = convention.callee_saved.iter().map(|name| name.trim_start_matches('$'));
                Mask { kept: kept_by(&mut names.chain(listed)), is_complete: true }
            }
            _ => Mask { kept: shown, is_complete: false },
        }
    }
}
