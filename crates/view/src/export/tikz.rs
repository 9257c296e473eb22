//! A graph as a LaTeX document that holds one TikZ picture.

use super::Sketch;

/// A node of the page is 44 pixels across.
const POINTS_PER_PIXEL: f32 = 0.65;
/// TeX cannot measure beyond 16,383 points.
const MOST_POINTS: f32 = 4000.0;
/// What fits across a node at full size.
const MOST_CHARACTERS: usize = 5;

const PREAMBLE: &str = r##"\documentclass[tikz, border=4pt]{standalone}
\begin{document}
% A character that pdfLaTeX lacks shows as its number. XeLaTeX and LuaLaTeX take it from the font.
\providecommand{\codepoint}[1]{\ifdefined\Umathchar\symbol{"#1}\else[#1]\fi}
\begin{tikzpicture}[x=1pt, y=-1pt,
  value/.style={circle, draw, fill=white, minimum size=29pt, inner sep=0pt, align=center, font=\ttfamily\small},
  spilled/.style={dashed}, stacked/.style={dotted, text=gray}, move/.style={dashed, thick}]
"##;

/// The Greek letters from α on, as TeX's mathematics names them.
const GREEK: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega";

impl Sketch {
    pub fn tikz(&self) -> String {
        let mut text = PREAMBLE.to_owned();
        let reach = self.nodes.iter().filter_map(|node| node.at).flatten().map(f32::abs).fold(1.0, f32::max);
        let scale = POINTS_PER_PIXEL.min(MOST_POINTS / reach);
        for (index, node) in self.nodes.iter().enumerate() {
            let mut style = "value".to_owned();
            if let Some(fill) = &node.fill {
                text += &format!("  \\definecolor{{c{fill}}}{{HTML}}{{{}}}\n", fill.to_uppercase());
                style += &format!(", fill=c{fill}");
            }
            style.extend(
                node.spilled.then_some(", spilled").into_iter().chain(node.has_left.then_some(", stacked")),
            );
            let mut label = escaped(&node.name);
            if node.name.chars().count() > MOST_CHARACTERS || label.contains("\\codepoint") {
                label = format!("\\resizebox{{24pt}}{{\\height}}{{{label}}}");
            }
            label
                .extend(node.caption().map(|place| format!("\\\\[-3pt]{{\\scriptsize {}}}", escaped(place))));
            let [x, y] = node.at.unwrap_or_default().map(|pixels| pixels * scale);
            text += &format!("  \\node[{style}] (n{index}) at ({x:.1}, {y:.1}) {{{label}}};\n");
        }
        text += "  \\pgfdeclarelayer{edges} \\pgfsetlayers{edges,main}\n  \\begin{pgfonlayer}{edges}\n";
        // A move is bent, so that it does not hide an edge between the same nodes.
        for (edges, style, line) in [(&self.edges, "", "--"), (&self.moves, "[move]", "to[bend left=15]")] {
            for &[a, b] in edges {
                let style =
                    if self.nodes[a].has_left || self.nodes[b].has_left { "[dotted, gray]" } else { style };
                text += &format!("    \\draw{style} (n{a}) {line} (n{b});\n");
            }
        }
        text + "  \\end{pgfonlayer}\n\\end{tikzpicture}\n\\end{document}\n"
    }
}

/// For a typewriter font, which has every ASCII sign at its own number.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_ascii_alphanumeric() || ".+-*/()'@".contains(c) => c.to_string(),
        _ if c.is_whitespace() || c.is_control() => "~".to_owned(),
        _ if c.is_ascii() => format!("\\symbol{{{}}}", u32::from(c)),
        'À'..='ÿ' if !"ÐÞðþ×÷".contains(c) => c.to_string(),
        'α'..='ω' => format!("${}$", GREEK.split(' ').nth(c as usize - 'α' as usize).unwrap_or_default()),
        '₀'..='₉' => format!("$_{}$", c as usize - '₀' as usize),
        '’' | '′' => "'".to_owned(),
        _ => format!("\\codepoint{{{:04X}}}", u32::from(c)),
    };
    text.chars().map(escape).collect()
}
