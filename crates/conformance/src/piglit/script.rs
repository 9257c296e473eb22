//! Reads a `.shader_test` file. A command that is not known here fails the test.

/// The width and height of piglit's window.
pub const WINDOW: f32 = 250.0;

/// These stand in for the fixed-function stages.
const FIXED_VERTEX: &str = "void main() { gl_Position = ftransform(); }";
const FIXED_FRAGMENT: &str = "void main() { gl_FragColor = gl_Color; }";

/// Left, bottom, width and height.
pub type Rectangle = [f32; 4];

pub enum Command {
    ClearColour(Vec<f32>),
    Clear,
    /// Makes vertex coordinates count in pixels.
    Ortho,
    /// The name of each component, and its value as written.
    Uniform(Vec<(String, String)>),
    Draw(Rectangle),
    /// The pixels, and the colour that they must have.
    Probe(Rectangle, Vec<f32>),
}

pub struct Script {
    pub vertex: String,
    pub fragment: String,
    pub commands: Vec<Command>,
}

impl Script {
    pub fn read(text: &str) -> Result<Script, String> {
        let section = |title: &str| {
            let lines = text.lines().skip_while(|line| line.trim() != title).skip(1);
            lines.take_while(|line| !line.starts_with('[')).collect::<Vec<_>>().join("\n")
        };
        let shader = |title: &str, fixed: &str| {
            Some(section(title)).filter(|source| !source.is_empty()).unwrap_or(fixed.to_owned())
        };
        let test = section("[test]");
        let lines = test.lines().filter_map(|line| line.split(['#', ';']).next()?.split("//").next());
        let commands = lines.filter(|line| !line.trim().is_empty());
        let commands =
            commands.map(|line| command(line).ok_or_else(|| format!("the runner cannot do `{line}`")));
        let commands = commands.collect::<Result<Vec<_>, _>>()?;
        // A test without commands only asks that its shaders compile.
        if !commands.is_empty() && !commands.iter().any(|command| matches!(command, Command::Probe(..))) {
            return Err("the test expects no colour".to_owned());
        }
        Ok(Script {
            vertex: shader("[vertex shader]", FIXED_VERTEX),
            fragment: shader("[fragment shader]", FIXED_FRAGMENT),
            commands,
        })
    }
}

fn command(line: &str) -> Option<Command> {
    let words: Vec<&str> = line.split([' ', '\t', '(', ')', ',']).filter(|word| !word.is_empty()).collect();
    let numbers: Vec<f32> = words.iter().filter_map(|word| word.parse().ok()).collect();
    let channels = if words.contains(&"rgba") { 4 } else { 3 };
    let probe =
        |pixels: Rectangle, colour: &[f32]| Some(Command::Probe(pixels, colour.get(..channels)?.to_vec()));
    match (&words[..], &numbers[..]) {
        (["clear"], _) => Some(Command::Clear),
        (["clear", "color", ..], [_, _, _, _]) => Some(Command::ClearColour(numbers)),
        (["ortho"], _) => Some(Command::Ortho),
        (["uniform", ty, name, values @ ..], _) => {
            let names = components(ty, &name.replace('[', ".").replace(']', ""))?;
            Some(Command::Uniform(
                names.into_iter().zip(values.iter().map(|&value| value.to_owned())).collect(),
            ))
        }
        (["draw", "rect", "ortho", ..], &[x, y, width, height]) => {
            let [x, y, width, height] = [x, y, width, height].map(|pixels| 2.0 * pixels / WINDOW);
            Some(Command::Draw([x - 1.0, y - 1.0, width, height]))
        }
        (["draw", "rect", ..], &[x, y, width, height]) => Some(Command::Draw([x, y, width, height])),
        (["probe", "all", ..], colour) => probe([0.0, 0.0, WINDOW, WINDOW], colour),
        (["probe", "rect", ..], &[x, y, width, height, ref colour @ ..]) => {
            probe([x, y, width, height], colour)
        }
        (["probe", "rgb" | "rgba", ..], &[x, y, ref colour @ ..]) => probe([x, y, 1.0, 1.0], colour),
        (["relative", "probe", "rgb" | "rgba", ..], &[x, y, ref colour @ ..]) => {
            let [x, y] = [x, y].map(|share| (share * WINDOW).floor().min(WINDOW - 1.0));
            probe([x, y, 1.0, 1.0], colour)
        }
        _ => None,
    }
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
