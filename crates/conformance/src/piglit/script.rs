//! Reads a `.shader_test` file, if it has only the sections and commands that are known here.

use std::collections::BTreeMap;

use super::stage::{Assignments, assign};

/// The width and height of piglit's window, unless a test says otherwise.
const WINDOW: [f32; 2] = [250.0; 2];

const SECTIONS: [&str; 6] = [
    "[require]",
    "[vertex shader]",
    "[vertex shader passthrough]",
    "[fragment shader]",
    "[vertex data]",
    "[test]",
];

/// These stand in for the fixed-function stages.
const FIXED_VERTEX: &str = "void main() {
    gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_MultiTexCoord0;
}";
const FIXED_FRAGMENT: &str = "void main() { gl_FragColor = gl_Color; }";

/// Left, bottom, width and height.
pub type Rectangle = [f32; 4];

pub enum Command {
    ClearColour(Vec<f32>),
    Clear,
    /// Makes vertex coordinates count in pixels.
    Ortho,
    /// Uniforms, or attributes that all vertices share.
    Set(Assignments),
    Tolerance(Vec<f32>),
    /// The attributes of each vertex, and the vertices of each triangle.
    Draw(Vec<Assignments>, Vec<[usize; 3]>),
    /// The pixels, and the colour that they must have.
    Probe(Rectangle, Vec<f32>),
}

pub struct Script {
    pub vertex: String,
    pub fragment: String,
    pub window: [f32; 2],
    pub commands: Vec<Command>,
}

impl Script {
    pub fn read(text: &str) -> Option<Script> {
        let (mut sections, mut title) = (BTreeMap::<&str, Vec<&str>>::new(), "");
        for line in text.lines() {
            if !line.starts_with('[') {
                sections.entry(title).or_default().push(line);
                continue;
            }
            title = line.trim();
            // A second shader of one stage would need a linker.
            if !SECTIONS.contains(&title) || sections.insert(title, Vec::new()).is_some() {
                return None;
            }
        }
        let lines = |title: &str| {
            let lines = sections.get(title).into_iter().flatten();
            let code = lines.filter_map(|line| line.split(['#', ';']).next()?.split("//").next());
            code.map(fields).filter(|fields| !fields.is_empty()).collect::<Vec<_>>()
        };
        let (mut window, mut version) = (WINDOW, String::new());
        for requirement in lines("[require]") {
            match requirement[..] {
                ["SIZE", width, height] => window = [width.parse().ok()?, height.parse().ok()?],
                ["GLSL", .., ">=", number] => version = format!("#version {}\n", number.replace('.', "")),
                _ => {}
            }
        }
        // As piglit does, this gives a shader without `#version` the one that the test requires.
        let shader = |title: &str, fixed: &str| match sections.get(title).map(|lines| lines.join("\n")) {
            Some(source) if source.contains("#version") => source,
            Some(source) => format!("{version}{source}"),
            None => fixed.to_owned(),
        };
        let vertices = vertices(&lines("[vertex data]"))?;
        let test = lines("[test]");
        let commands = test.iter().filter(|fields| **fields != ["link", "success"]);
        Some(Script {
            vertex: shader("[vertex shader]", FIXED_VERTEX),
            fragment: shader("[fragment shader]", FIXED_FRAGMENT),
            window,
            commands: commands.map(|fields| command(fields, window, &vertices)).collect::<Option<_>>()?,
        })
    }
}

fn fields(line: &str) -> Vec<&str> {
    line.split([' ', '\t', '(', ')', ',']).filter(|word| !word.is_empty()).collect()
}

/// The names and numbers in GLSL, without its comments.
pub fn words(source: &str) -> impl Iterator<Item = &str> {
    let code = source.split("*/").filter_map(|piece| piece.split("/*").next());
    let code = code.flat_map(str::lines).filter_map(|line| line.split("//").next());
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
}

/// The first row has a heading such as `position/float/2` for each attribute.
fn vertices(rows: &[Vec<&str>]) -> Option<Vec<Assignments>> {
    let Some((headings, rows)) = rows.split_first() else { return Some(Vec::new()) };
    let vertex = |row: &Vec<&str>| {
        let (mut attributes, mut values) = (Assignments::new(), row.iter());
        for heading in headings {
            let [name, "float" | "int" | "uint", count] = heading.split('/').collect::<Vec<_>>()[..] else {
                return None;
            };
            let name = dotted(name);
            // The shader may declare a scalar or any vector. What the row lacks is 0, 0, 0, 1.
            let given: Vec<&str> = values.by_ref().take(count.parse().ok()?).copied().collect();
            let padded =
                given.iter().chain(["0", "0", "0", "1"].get(given.len()..)?).map(|&value| value.to_owned());
            attributes.extend(components("vec4", &name)?.into_iter().zip(padded));
            attributes.insert(name, (*given.first()?).to_owned());
        }
        Some(attributes)
    };
    rows.iter().map(vertex).collect()
}

fn dotted(name: &str) -> String {
    name.replace('[', ".").replace(']', "")
}

fn command(words: &[&str], window: [f32; 2], vertices: &[Assignments]) -> Option<Command> {
    let numbers: Vec<f32> = words.iter().filter_map(|word| word.parse().ok()).collect();
    let channels = if words.contains(&"rgba") { 4 } else { 3 };
    let probe =
        |pixels: Rectangle, colour: &[f32]| Some(Command::Probe(pixels, colour.get(..channels)?.to_vec()));
    let [across, up] = window;
    match (words, &numbers[..]) {
        (["clear"], _) => Some(Command::Clear),
        (["clear", "color", ..], [_, _, _, _]) => Some(Command::ClearColour(numbers)),
        (["ortho"], _) => Some(Command::Ortho),
        (["tolerance", ..], [_, _, _, _]) => Some(Command::Tolerance(numbers)),
        (["color", values @ ..], _) => set("vec4", "gl_Color", values),
        (["uniform", ty, name, values @ ..], _) => set(ty, name, values),
        (["draw", "rect", "ortho", ..], &[x, y, width, height]) => Some(rectangle(
            [2.0 * x / across - 1.0, 2.0 * y / up - 1.0, 2.0 * width / across, 2.0 * height / up],
            [0.0; 4],
        )),
        (["draw", "rect", "tex", ..], &[x, y, width, height, s, t, wide, high]) => {
            Some(rectangle([x, y, width, height], [s, t, wide, high]))
        }
        (["draw", "rect", _, _, _, _], &[x, y, width, height]) => {
            Some(rectangle([x, y, width, height], [0.0; 4]))
        }
        (["draw", "arrays", mode, _, _], &[first, count]) => {
            arrays(mode, first as usize, count as usize, vertices)
        }
        (["probe", "all", ..], colour) => probe([0.0, 0.0, across, up], colour),
        (["probe", "rect", ..], &[x, y, width, height, ref colour @ ..]) => {
            probe([x, y, width, height], colour)
        }
        (["probe", "rgb" | "rgba", ..], &[x, y, ref colour @ ..]) => probe([x, y, 1.0, 1.0], colour),
        (["relative", "probe", "rgb" | "rgba", ..], &[x, y, ref colour @ ..]) => {
            let [x, y] = [(x, across), (y, up)].map(|(share, size)| (share * size).floor().min(size - 1.0));
            probe([x, y, 1.0, 1.0], colour)
        }
        (["relative", "probe", "rect", "rgb" | "rgba", ..], &[x, y, width, height, ref colour @ ..]) => {
            probe([x * across, y * up, width * across, height * up].map(f32::floor), colour)
        }
        _ => None,
    }
}

fn set(ty: &str, name: &str, values: &[&str]) -> Option<Command> {
    let ty = if values.len() == 1 { "float" } else { ty };
    // An array's name also stands for its first element.
    let names = [dotted(name), dotted(name) + ".0"].map(|name| components(ty, &name));
    let with_values = |names: Vec<String>| names.into_iter().zip(values.iter().map(|value| plain(value)));
    Some(Command::Set(names.into_iter().flatten().flat_map(with_values).collect()))
}

/// A number as `--in` takes it, where piglit also has `1u` and `-0x10`.
fn plain(number: &str) -> String {
    match number.strip_prefix("-0x").and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
        Some(magnitude) => format!("-{magnitude}"),
        None => number.trim_end_matches('u').to_owned(),
    }
}

fn rectangle([left, bottom, width, height]: Rectangle, [s, t, wide, high]: Rectangle) -> Command {
    let corner = |(id, (x, y)): (usize, (f32, f32))| {
        let mut attributes = Assignments::from([("gl_VertexID".to_owned(), id.to_string())]);
        for name in ["gl_Vertex", "piglit_vertex", "vertex"] {
            assign(&mut attributes, "vec4", name, &[left + x * width, bottom + y * height, 0.0, 1.0]);
        }
        for name in ["gl_MultiTexCoord0", "piglit_texcoord"] {
            assign(&mut attributes, "vec4", name, &[s + x * wide, t + y * high, 0.0, 1.0]);
        }
        attributes
    };
    let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].into_iter().enumerate().map(corner);
    Command::Draw(corners.collect(), vec![[0, 1, 2], [2, 1, 3]])
}

fn arrays(mode: &str, first: usize, count: usize, data: &[Assignments]) -> Option<Command> {
    let vertex = |id: usize| {
        let mut attributes = data.get(id).cloned().unwrap_or_default();
        attributes.insert("gl_VertexID".to_owned(), id.to_string());
        // The passthrough shader is the fixed one, which reads `gl_Vertex`.
        for axis in ["x", "y", "z", "w"] {
            if let Some(value) = attributes.get(&format!("piglit_vertex.{axis}")).cloned() {
                attributes.insert(format!("gl_Vertex.{axis}"), value);
            }
        }
        attributes
    };
    let triangles = match mode {
        "GL_TRIANGLES" => (2..count).step_by(3).map(|last| [last - 2, last - 1, last]).collect(),
        "GL_TRIANGLE_FAN" => (2..count).map(|last| [0, last - 1, last]).collect(),
        "GL_TRIANGLE_STRIP" => {
            (2..count).map(|last| [last - 2 + last % 2, last - 1 - last % 2, last]).collect()
        }
        _ => return None,
    };
    Some(Command::Draw((first..first + count).map(vertex).collect(), triangles))
}

/// The names of the components of a scalar, vector or matrix, column by column.
pub fn components(ty: &str, name: &str) -> Option<Vec<String>> {
    if let Some(sizes) = ty.strip_prefix("mat") {
        let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
        let column = |index: usize| components(&format!("vec{rows}"), &format!("{name}.{index}"));
        return Some((0..columns.parse().ok()?).map(column).collect::<Option<Vec<_>>>()?.concat());
    }
    Some(match ty.split_once("vec") {
        Some((_, size)) => {
            "xyzw".chars().take(size.parse().ok()?).map(|axis| format!("{name}.{axis}")).collect()
        }
        None => vec![name.to_owned()],
    })
}
