//! GLSL's types, their names and their sizes.

use std::fmt::{self, Display, Formatter};
use std::num::NonZeroU32;
use std::rc::Rc;

use naga::{Handle, Scalar, TypeInner, UniqueArena, VectorSize};

use super::texture_type::Texture;

/// Apart from `Bool`, each converts implicitly to the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

impl Kind {
    const ALL: [Kind; 4] = [Kind::Bool, Kind::Int, Kind::Uint, Kind::Float];

    pub fn scalar(self) -> Scalar {
        [Scalar::BOOL, Scalar::I32, Scalar::U32, Scalar::F32][self as usize]
    }

    fn name(self) -> &'static str {
        ["bool", "int", "uint", "float"][self as usize]
    }

    fn prefix(self) -> &'static str {
        ["b", "i", "u", ""][self as usize]
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Kind::Int | Kind::Uint)
    }

    pub fn converts_to(self, other: Kind) -> bool {
        self == other || (self != Kind::Bool && self < other)
    }

    pub const fn vector(self, rows: u32) -> Type {
        Type::Numeric(Shape { kind: self, columns: 1, rows })
    }
}

pub const BOOL: Type = Kind::Bool.vector(1);
pub const INT: Type = Kind::Int.vector(1);
pub const UINT: Type = Kind::Uint.vector(1);
pub const FLOAT: Type = Kind::Float.vector(1);

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: Kind,
    pub columns: u32,
    pub rows: u32,
}

impl Shape {
    pub fn count(self) -> u32 {
        self.columns * self.rows
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn of_kind(self, kind: Kind) -> Type {
        Type::Numeric(Shape { kind, ..self })
    }
}

pub const fn matrix(columns: u32, rows: u32) -> Type {
    Type::Numeric(Shape { kind: Kind::Float, columns, rows })
}

pub fn vector_size(rows: u32) -> VectorSize {
    match rows {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

pub fn array_size(length: Option<u32>) -> naga::ArraySize {
    length.and_then(NonZeroU32::new).map_or(naga::ArraySize::Dynamic, naga::ArraySize::Constant)
}

/// What is worked out once for each structure, since structures can hold many of each other.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// Without the padding that a buffer adds.
    pub bytes: u64,
    pub depth: usize,
    pub has_textures: bool,
}

#[derive(Debug)]
pub struct Structure {
    pub name: Rc<str>,
    pub members: Vec<(Rc<str>, Type)>,
    pub measure: Measure,
    pub handle: Handle<naga::Type>,
}

impl PartialEq for Structure {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Numeric(Shape),
    Array(Rc<Type>, Option<u32>),
    Struct(Rc<Structure>),
    Texture(Texture),
    Sampler,
}

impl Type {
    /// The built-in type of this name.
    pub fn named(name: &str) -> Option<Type> {
        let size = |digit: &str| matches!(digit, "2" | "3" | "4").then(|| digit.parse().ok()).flatten();
        match name {
            "void" => return Some(Type::Void),
            "sampler" | "samplerShadow" => return Some(Type::Sampler),
            _ => {}
        }
        if let Some(sizes) = name.strip_prefix("mat") {
            let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
            return Some(matrix(size(columns)?, size(rows)?));
        }
        Kind::ALL.into_iter().find_map(|kind| match name.strip_prefix(kind.prefix()) {
            _ if name == kind.name() => Some(kind.vector(1)),
            Some(rest) if rest.starts_with("vec") => size(&rest[3..]).map(|rows| kind.vector(rows)),
            Some(rest) if kind != Kind::Bool => Texture::named(kind, rest).map(Type::Texture),
            _ => None,
        })
    }

    pub fn shape(&self) -> Option<Shape> {
        if let Type::Numeric(shape) = self { Some(*shape) } else { None }
    }

    /// A texture, a sampler or an array of them: a name for something, and not data.
    pub fn is_opaque(&self) -> bool {
        match self {
            Type::Array(element, _) => element.is_opaque(),
            _ => matches!(self, Type::Texture(_) | Type::Sampler),
        }
    }

    /// The number of elements, columns, components or members.
    pub fn length(&self) -> Option<u32> {
        match self {
            Type::Numeric(shape) if shape.is_matrix() => Some(shape.columns),
            Type::Numeric(shape) if shape.rows > 1 => Some(shape.rows),
            Type::Array(_, length) => *length,
            Type::Struct(structure) => Some(structure.members.len() as u32),
            _ => None,
        }
    }

    /// The type of one of those.
    pub fn part(&self, index: u32) -> Type {
        match self {
            Type::Numeric(shape) => shape.kind.vector(if shape.is_matrix() { shape.rows } else { 1 }),
            Type::Array(element, _) => Type::clone(element),
            Type::Struct(structure) => structure.members[index as usize].1.clone(),
            _ => Type::Void,
        }
    }

    /// The textures among its members, each with the way to it, such as `.layers[1].map`.
    pub fn inner_textures(&self) -> Vec<(String, Type)> {
        let count = self.length().filter(|_| self.measure().has_textures && !self.is_opaque()).unwrap_or(0);
        let within = |index: u32| {
            let step = match self {
                Type::Struct(structure) => format!(".{}", structure.members[index as usize].0),
                _ => format!("[{index}]"),
            };
            let part = self.part(index);
            let inner = if part.is_opaque() { vec![(String::new(), part)] } else { part.inner_textures() };
            inner.into_iter().map(move |(steps, ty)| (format!("{step}{steps}"), ty))
        };
        (0..count).flat_map(within).collect()
    }

    pub fn converts_to(&self, other: &Type) -> bool {
        match (self.shape(), other.shape()) {
            (Some(from), Some(to)) => from.kind.converts_to(to.kind) && from.of_kind(to.kind) == *other,
            _ => self == other,
        }
    }

    pub fn measure(&self) -> Measure {
        match self {
            Type::Numeric(shape) => {
                Measure { bytes: 4 * u64::from(shape.count()), depth: 0, has_textures: false }
            }
            Type::Array(element, length) => {
                let inner = element.measure();
                Measure {
                    bytes: inner.bytes * u64::from(length.unwrap_or(1)),
                    depth: inner.depth + 1,
                    ..inner
                }
            }
            Type::Struct(structure) => structure.measure,
            _ => Measure { bytes: 4, depth: 0, has_textures: true },
        }
    }

    pub fn intern(&self, types: &mut UniqueArena<naga::Type>) -> Handle<naga::Type> {
        let inner = match self {
            Type::Struct(structure) => return structure.handle,
            Type::Numeric(Shape { kind, rows: 1, .. }) => TypeInner::Scalar(kind.scalar()),
            Type::Numeric(Shape { kind, columns: 1, rows }) => {
                TypeInner::Vector { size: vector_size(*rows), scalar: kind.scalar() }
            }
            Type::Numeric(Shape { kind, columns, rows }) => TypeInner::Matrix {
                columns: vector_size(*columns),
                rows: vector_size(*rows),
                scalar: kind.scalar(),
            },
            Type::Array(element, length) => {
                let base = element.intern(types);
                let size = array_size(*length);
                match element.is_opaque() {
                    true => TypeInner::BindingArray { base, size },
                    false => TypeInner::Array { base, size, stride: element.measure().bytes as u32 },
                }
            }
            Type::Texture(texture) => TypeInner::Image {
                dim: texture.dimension(),
                arrayed: texture.is_array(),
                class: texture.class(),
            },
            // Nothing is ever of type `void`.
            Type::Sampler | Type::Void => TypeInner::Sampler { comparison: false },
        };
        types.insert(naga::Type { name: None, inner }, naga::Span::UNDEFINED)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Numeric(Shape { kind, rows: 1, .. }) => f.write_str(kind.name()),
            Type::Numeric(Shape { kind, columns: 1, rows }) => write!(f, "{}vec{rows}", kind.prefix()),
            Type::Numeric(Shape { columns, rows, .. }) if columns == rows => write!(f, "mat{rows}"),
            Type::Numeric(Shape { columns, rows, .. }) => write!(f, "mat{columns}x{rows}"),
            Type::Array(element, length) => {
                let element = element.to_string();
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{base}[{}]{inner}", length.map(|length| length.to_string()).unwrap_or_default())
            }
            Type::Struct(structure) => f.write_str(&structure.name),
            Type::Texture(Texture { kind, form, shadow, storage }) => {
                let family = if *storage { "image" } else { "sampler" };
                write!(f, "{}{family}{form}{}", kind.prefix(), if *shadow { "Shadow" } else { "" })
            }
            Type::Sampler => f.write_str("sampler"),
        }
    }
}

/// What a call must convert to fit a function. The least is the best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conversions {
    all: usize,
    /// Before 4.00 an `int` converted only to a `float`, so that is preferred.
    to_unsigned: usize,
}

impl Conversions {
    /// From each argument's type and its parameter's.
    pub fn of<'a>(pairs: impl Iterator<Item = (&'a Type, &'a Type)>) -> Conversions {
        let mut count = Conversions::default();
        for (_, to) in pairs.filter(|(from, to)| from != to) {
            count.all += 1;
            count.to_unsigned += usize::from(to.shape().is_some_and(|shape| shape.kind == Kind::Uint));
        }
        count
    }
}

/// `float, vec2`, for messages.
pub fn listed<'a>(types: impl IntoIterator<Item = &'a Type>) -> String {
    types.into_iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
