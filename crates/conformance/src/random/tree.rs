//! A random shader, as a tree of statements whose expressions are spelled in both languages.

/// One meaning, as GLSL and as WGSL.
#[derive(Clone, Debug)]
pub struct Text {
    pub glsl: String,
    pub wgsl: String,
}

impl Text {
    /// Fills `$0`, `$1`… in a template for each language.
    pub fn of(glsl: &str, wgsl: &str, parts: &[Text]) -> Text {
        let mut text = Text { glsl: glsl.to_owned(), wgsl: wgsl.to_owned() };
        for (index, part) in parts.iter().enumerate().rev() {
            text = text.with(&format!("${index}"), part);
        }
        text
    }

    /// The same, where both languages have one template.
    pub fn both(template: &str, parts: &[Text]) -> Text {
        Text::of(template, template, parts)
    }

    pub fn with(self, hole: &str, part: &Text) -> Text {
        Text { glsl: self.glsl.replace(hole, &part.glsl), wgsl: self.wgsl.replace(hole, &part.wgsl) }
    }

    pub fn list(items: &[Text]) -> Text {
        let join = |side: fn(&Text) -> &str| items.iter().map(side).collect::<Vec<_>>().join(", ");
        Text { glsl: join(|item| &item.glsl), wgsl: join(|item| &item.wgsl) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Uint,
    Float,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A scalar is a vector of one.
    Vector(Scalar, usize),
    /// Of [`ELEMENTS`] elements.
    Array(&'static Type),
    /// The struct of [`MEMBERS`].
    Record,
}

pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const UINT: Type = Type::Vector(Scalar::Uint, 1);
pub const FLOAT: Type = Type::Vector(Scalar::Float, 1);
pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const ELEMENTS: usize = 3;
pub const MEMBERS: [(&str, Type); 3] =
    [("n", INT), ("v", Type::Vector(Scalar::Float, 2)), ("list", Type::Array(&UINT))];
pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

impl Type {
    pub fn name(self) -> Text {
        match self {
            Type::Vector(scalar, width) => {
                let (glsl, prefix, wgsl) = match scalar {
                    Scalar::Int => ("int", "i", "i32"),
                    Scalar::Uint => ("uint", "u", "u32"),
                    Scalar::Float => ("float", "", "f32"),
                    Scalar::Bool => ("bool", "b", "bool"),
                };
                if width == 1 {
                    return Text::of(glsl, wgsl, &[]);
                }
                Text { glsl: format!("{prefix}vec{width}"), wgsl: format!("vec{width}<{wgsl}>") }
            }
            Type::Array(element) => {
                Text::of(&format!("$0[{ELEMENTS}]"), &format!("array<$0, {ELEMENTS}>"), &[element.name()])
            }
            Type::Record => Text::both("Record", &[]),
        }
    }

    /// How each of its parts is reached, and the part's type. A scalar has none.
    pub fn parts(self) -> Vec<(String, Type)> {
        match self {
            Type::Vector(_, 1) => Vec::new(),
            Type::Vector(scalar, width) => {
                COMPONENTS[..width].iter().map(|name| (format!(".{name}"), Type::Vector(scalar, 1))).collect()
            }
            Type::Array(element) => (0..ELEMENTS).map(|index| (format!("[{index}]"), *element)).collect(),
            Type::Record => MEMBERS.iter().map(|&(name, ty)| (format!(".{name}"), ty)).collect(),
        }
    }
}

pub type Block = Vec<Statement>;

/// Every loop counts its own rounds, so it ends whatever its body does.
#[derive(Clone, Debug)]
pub enum Statement {
    Simple(Text),
    /// `break`, `continue` or `return`.
    Jump(Text),
    If(Text, Block, Block),
    Loop {
        kind: LoopKind,
        counter: String,
        condition: Text,
        body: Block,
    },
    Switch(Text, Vec<Case>),
}

#[derive(Clone, Debug)]
pub enum LoopKind {
    For,
    /// A `for` that does this too between rounds.
    ForWith(Text),
    While,
    DoWhile,
    /// `while (true)`, with a `break`.
    Endless,
}

/// It falls through unless its body ends in a jump.
#[derive(Clone, Debug)]
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Text>>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<(Passing, Type, String)>,
    pub result: Option<Type>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Shader {
    /// The name, type and first value of each.
    pub globals: Vec<(String, Type, Text)>,
    pub functions: Vec<Function>,
    pub main: Block,
}
