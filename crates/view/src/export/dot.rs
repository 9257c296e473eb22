//! A graph as DOT, which Graphviz draws and [`regscope_ir::graph`] reads back.

use regscope_ir::graph::plain_name;
use regscope_ir::settings::{Config, Language, OPTIONS, Options};
use regscope_ir::targets::{BUILT_IN, Target};
use rustc_hash::FxHashSet;

use super::Sketch;

impl Sketch {
    /// Nodes that have left the graph are left out.
    pub fn dot(&self, config: &Config, budget: usize) -> String {
        let target = &config.target;
        // Graphviz skips a line that opens with `#`.
        let mut text = format!("#! {}\ngraph interference {{\n", settings(config, budget).join(" "));
        // Graphviz's default layout is for hierarchies, and is far too slow on a dense graph.
        let is_placed = self.nodes.iter().all(|node| node.at.is_some());
        text += if is_placed { "  layout=neato\n  inputscale=72\n" } else { "  layout=sfdp\n" };
        text += "  node [shape=circle, style=filled, fillcolor=white, fontname=monospace, fontsize=11, margin=0]\n";
        let (ids, registers) = (self.distinct_names(), self.registers(target));
        for ((node, id), register) in
            self.nodes.iter().zip(&ids).zip(registers).filter(|((node, _), _)| !node.has_left)
        {
            let mut attributes = Vec::new();
            // In a label, Graphviz gives meanings to `\N` and `&amp;`.
            let lines = [Some(&*node.name), node.caption()].into_iter().flatten();
            let label = lines.map(|line| escaped(line).replace('&', "&amp;")).collect::<Vec<_>>().join("\\n");
            // It takes a name that opens with `%` for one of its own, and would draw another number.
            let needs_label = label != *id || id.contains('\\') || id.starts_with('%');
            attributes.extend(needs_label.then(|| format!("label=\"{label}\"")));
            let register = register.or(target.register_named(id).map(|_| "none"));
            attributes.extend(register.map(|register| format!("register=\"{}\"", escaped(register))));
            // A cost of 1 goes without saying.
            attributes.extend(node.cost.filter(|&cost| cost != 1.0).map(|cost| format!("cost=\"{cost}\"")));
            attributes.extend(node.fill.as_ref().map(|fill| format!("fillcolor=\"#{fill}\"")));
            attributes.extend(node.spilled.then(|| r#"style="filled,dashed""#.to_owned()));
            if is_placed {
                attributes.extend(node.at.map(|[x, y]| format!("pos=\"{:.0},{:.0}!\"", x, -y)));
            }
            let list =
                if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(", ")) };
            text += &format!("  \"{}\"{list}\n", escaped(id));
        }
        // There may be a million edges, so each name is escaped once.
        let ids: Vec<_> = ids.iter().map(|id| escaped(id)).collect();
        for (edges, style) in [(&self.edges, ""), (&self.moves, " [style=dashed]")] {
            for &[a, b] in edges.iter().filter(|ends| ends.iter().all(|&end| !self.nodes[end].has_left)) {
                text.extend(["  \"", &ids[a], "\" -- \"", &ids[b], "\"", style, "\n"]);
            }
        }
        text + "}\n"
    }

    /// Functions may each have a value of one name.
    fn distinct_names(&self) -> Vec<String> {
        let mut taken = FxHashSet::default();
        let distinct = |(index, node): (usize, &super::Node)| {
            let mut name = plain_name(&node.name);
            while name.is_empty() || !taken.insert(name.clone()) {
                name += &format!("'{index}");
            }
            name
        };
        self.nodes.iter().enumerate().map(distinct).collect()
    }

    /// The registers that can be read back. Code may name its registers as it likes, and values that
    /// interfere may share one while they are equal.
    fn registers(&self, target: &Target) -> Vec<Option<&str>> {
        let is_known = |register: &&str| target.register_named(register).is_some();
        let mut registers: Vec<_> =
            self.nodes.iter().map(|node| node.register.as_deref().filter(is_known)).collect();
        for &[a, b] in &self.edges {
            if registers[a] == registers[b] {
                registers[if self.nodes[b].precolored { a } else { b }] = None;
            }
        }
        registers
    }
}

/// What gives the registers their names and number. A graph alone also keeps the way that it is coloured,
/// but not the choices that were forced, which may name nodes that are gone.
fn settings(config: &Config, budget: usize) -> Vec<String> {
    let Config { target, options, budgets, .. } = config;
    let mut words = vec![format!("regs={budget}")];
    for (file, budget) in budgets.iter().enumerate().skip(1) {
        words.extend(budget.map(|budget| format!("{}={budget}", target.budget_key(file))));
    }
    if BUILT_IN.iter().any(|known| known.0 == target.name) {
        words.push(format!("target={}", target.name));
    }
    let (own, defaults) = (options.spelled_out(), Options::default().spelled_out());
    for option in OPTIONS.iter().filter(|option| own.get(option.key) != defaults.get(option.key)) {
        let is_kept = match option.key {
            "registers-from" | "simd" => true,
            "language" => false,
            _ => options.language == Language::Graph && !option.is_list,
        };
        if is_kept {
            words.extend(own.get(option.key).map(|value| format!("{}={value}", option.key)));
        }
    }
    words
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
}
