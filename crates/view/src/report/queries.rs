//! Small questions about a report and its parts.

use std::ops::Range;

use regscope_ir::error::counted;
use regscope_ir::order::Order;
use regscope_ir::settings::Language;

use super::{Cause, Edge, Fault, Place, Pressure, Report, Row, Value, Wait, subject};

impl Place {
    pub fn register(self) -> Option<usize> {
        if let Place::Register(register) = self { Some(register) } else { None }
    }
}

impl Value {
    pub fn extent(&self) -> [f32; 2] {
        [self.live.first().map_or(0.0, |first| first[0]), self.live.last().map_or(0.0, |last| last[1])]
    }

    /// Whether nothing is decided yet about where it lives.
    pub fn is_open(&self) -> bool {
        self.stretches.iter().all(|stretch| stretch.place == Place::Open)
            && (self.live.is_empty() || !self.stretches.is_empty())
    }

    pub fn spilled(&self) -> bool {
        self.stretches.iter().any(|stretch| stretch.place == Place::Memory)
    }

    /// The register that it starts in, unless it spends time in memory.
    pub fn home(&self) -> Option<usize> {
        self.stretches.first()?.place.register().filter(|_| !self.spilled())
    }

    /// The register that holds it at a height.
    pub fn register_at(&self, height: f32) -> Option<usize> {
        let holding = self.stretches.iter().filter(|stretch| (stretch.from..=stretch.to).contains(&height));
        holding.filter_map(|stretch| stretch.place.register()).next_back()
    }
}

impl Pressure {
    pub fn total(&self) -> usize {
        self.live + self.in_arrays
    }
}

impl Row {
    pub fn pressure(&self, file: usize) -> usize {
        self.pressures.get(file).map_or(0, Pressure::total)
    }

    pub(super) fn fullness(&self) -> Option<usize> {
        self.pressures.first().map(Pressure::total)
    }
}

impl Wait {
    pub fn producers(&self) -> Vec<usize> {
        subject::sorted(self.causes.iter().map(|cause| cause.producer))
    }
}

impl Report {
    /// Whether the source is a graph alone, so that there is no code and no time.
    pub fn is_graph(&self) -> bool {
        self.language == Language::Graph
    }

    /// Whether something is found wrong, and not only in doubt.
    pub fn is_wrong(&self) -> bool {
        self.faults.first().is_some_and(|fault| !fault.is_doubt)
    }

    pub fn row_at(&self, height: f32) -> usize {
        (height as usize).min(self.rows.len() - 1)
    }

    /// "line 5": the source line of a row.
    pub fn row_name(&self, row: usize) -> String {
        let line = self.rows.get(row).and_then(|row| row.source_line);
        line.map_or("the start".to_owned(), |line| format!("line {}", line + self.first_line))
    }

    /// "3 registers", "3 SGPRs"
    pub fn count_registers(&self, file: usize, number: usize) -> String {
        counted(number, &self.files[file].noun)
    }

    /// "stale read on allocated line 12"
    pub fn fault_title(&self, fault: usize) -> String {
        let Fault { label, line, .. } = &self.faults[fault];
        let place = if self.language.is_listing() { "line" } else { "allocated line" };
        line.and_then(|line| self.code[line].number)
            .map_or(label.clone(), |number| format!("{label} on {place} {number}"))
    }

    /// A value's register, or "mem"; with a plus if it has other registers later.
    pub fn place_name(&self, value: usize) -> String {
        let value = &self.values[value];
        let Some(home) = value.home() else {
            let memory = if self.is_graph() { "spill" } else { "mem" };
            return if value.spilled() {
                memory
            } else if value.is_open() {
                ""
            } else {
                "none"
            }
            .to_owned();
        };
        let moves =
            value.stretches.iter().any(|stretch| stretch.place.register().is_some_and(|other| other != home));
        format!("{}{}", self.registers[home].name, if moves { "+" } else { "" })
    }

    /// The same, or nothing for a value that is named after its register.
    pub fn place_beside_name(&self, value: usize) -> String {
        let is_repeated = |place: &String| self.language.is_listing() && *place == self.values[value].name;
        Some(self.place_name(value)).filter(|place| !is_repeated(place)).unwrap_or_default()
    }

    /// The values that a line of the final code writes; or else those that it reads. A graph's
    /// lines name their nodes themselves.
    pub fn names_on(&self, line: usize) -> String {
        if self.is_graph() {
            return if self.values[line].precolored { "precoloured" } else { "" }.to_owned();
        }
        // A listing's line names all that is known.
        let names_all = self.language.is_listing() && self.language != Language::Mir;
        let operands = if names_all { &[][..] } else { &self.code[line].operands };
        let writes = operands.iter().any(|operand| operand.written);
        let named = operands.iter().filter(|operand| operand.written == writes);
        named
            .filter_map(|operand| Some(self.values[operand.value?].name.as_str()))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn waits_on(&self, line: usize) -> Range<usize> {
        self.waits.partition_point(|wait| wait.line < line)
            ..self.waits.partition_point(|wait| wait.line <= line)
    }

    pub fn in_loop(&self, row: usize) -> bool {
        self.loops.iter().any(|&[first, last]| (first..=last).contains(&row))
    }

    /// The first of `rows` with the highest pressure. One with an instruction comes before one without.
    pub fn fullest(&self, rows: &[usize]) -> Option<usize> {
        rows.iter().rev().copied().max_by_key(|&row| self.rows[row].fullness())
    }

    /// The fullest row of a source line, if it has an instruction.
    pub fn fullest_on_source_line(&self, line: usize) -> Option<usize> {
        let row = match &self.index.fullest_of_source_line {
            Some(rows) => rows.get(line).copied()??,
            None => self.fullest(&self.rows_of_source_line(line))?,
        };
        (!self.rows[row].pressures.is_empty()).then_some(row)
    }

    /// The values that are live at the fullest point of a row.
    pub fn live_at(&self, row: usize) -> Vec<usize> {
        let files = 0..self.rows[row].pressures.len();
        subject::sorted(files.flat_map(|file| self.fullest_point(row, file).1))
    }

    /// The height at which a file is fullest in a row, and the values live there.
    pub(super) fn fullest_point(&self, row: usize, file: usize) -> (f32, Vec<usize>) {
        let Some(pressure) = self.rows[row].pressures.get(file) else { return (row as f32, Vec::new()) };
        let [before, after] = pressure.heights.map(|height| {
            let is_live = |value: &Value| {
                (value.function, value.file) == (pressure.function, file) && value.is_live_in([height; 2])
            };
            let near = (0..self.values.len()).filter(|&value| self.index.may_be_live(value, [height; 2]));
            (height, near.filter(|&value| is_live(&self.values[value])).collect::<Vec<_>>())
        });
        if before.1.len() == pressure.live && after.1.len() != pressure.live { before } else { after }
    }

    pub fn neighbours(&self, value: usize) -> Vec<usize> {
        let other = |edge: &Edge| Some(edge.values[1 - edge.values.iter().position(|&end| end == value)?]);
        self.edges_near(&[value]).iter().filter_map(other).collect()
    }

    /// A part of the edges that has all those of `values`.
    pub fn edges_near(&self, values: &[usize]) -> &[Edge] {
        let edges = self.edges.as_deref().unwrap_or_default();
        &edges[self.index.edges_of_value.around(values, edges.len())]
    }

    /// The first of the values with the most neighbours.
    pub fn busiest(&self) -> usize {
        let mut degrees = vec![0; self.values.len()];
        self.edges.iter().flatten().flat_map(|edge| edge.values).for_each(|value| degrees[value] += 1);
        (0..degrees.len()).rev().max_by_key(|&value| degrees[value]).unwrap_or(0)
    }

    /// The conflict between two values, and the copy that joins them.
    pub fn edges_between(&self, a: usize, b: usize) -> [Option<&Edge>; 2] {
        let lists = [self.edges_near(&[a]), &self.moves];
        lists.map(|edges| edges.iter().find(|edge| edge.values == [a.min(b), a.max(b)]))
    }
}

impl Report {
    /// Takes each file's peak from the rows as they now are.
    pub fn find_peaks(&mut self) {
        for (index, file) in self.files.iter_mut().enumerate() {
            let pressures = self.rows.iter().map(|row| row.pressure(index)).enumerate();
            (file.peak_row, file.peak) = pressures.rev().max_by_key(|&(_, live)| live).unwrap_or_default();
        }
    }
}

impl Cause {
    /// It keeps a true dependency where a producer has one.
    pub fn one_for_each_producer(mut causes: Vec<Cause>) -> Vec<Cause> {
        causes.order_by(|cause| (cause.producer, cause.dependency.is_none()));
        causes.dedup_by_key(|cause| cause.producer);
        causes
    }
}
