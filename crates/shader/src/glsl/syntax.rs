//! The syntax tree of a GLSL shader. It is the same for all versions, and no deeper than the nesting limit.

use regscope_ir::Span;

use super::token::Token;

pub enum Item {
    Declaration(Declaration),
    Function(Function),
    Block(InterfaceBlock),
    /// `layout(local_size_x = 64) in;`
    Defaults(Qualifiers),
}

/// `uniform Camera { mat4 view; } camera;`
pub struct InterfaceBlock {
    pub qualifiers: Qualifiers,
    pub name: Token,
    pub members: Vec<Declaration>,
    pub instance: Option<Declarator>,
}

pub struct Function {
    pub result: TypeName,
    pub name: Token,
    /// Each has one declarator, or none if it is not named.
    pub parameters: Vec<Declaration>,
    /// A prototype has none.
    pub body: Option<Vec<Statement>>,
}

pub struct Declaration {
    pub qualifiers: Qualifiers,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
}

pub struct Declarator {
    pub name: Token,
    pub sizes: ArraySizes,
    pub initializer: Option<Expr>,
}

/// The brackets of an array, outermost first. `[]` has no size.
pub type ArraySizes = Vec<Option<Expr>>;

#[derive(Default)]
pub struct Qualifiers {
    pub words: Vec<Token>,
    pub layout: Vec<(Token, Option<Expr>)>,
}

impl Qualifiers {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|token| token.is(word))
    }

    pub fn layout_value(&self, key: &str) -> Option<&Expr> {
        self.layout.iter().rfind(|(name, _)| name.text.eq_ignore_ascii_case(key))?.1.as_ref()
    }
}

pub struct TypeName {
    /// The word `struct`, for a structure without a name.
    pub name: Token,
    /// The members, if a structure is defined here.
    pub members: Option<Vec<Declaration>>,
    pub sizes: ArraySizes,
}

pub struct Statement {
    pub kind: StatementKind,
    /// Of a compound statement, only its head.
    pub span: Span,
}

pub enum StatementKind {
    Declaration(Box<Declaration>),
    Prototype(Box<Function>),
    Expression(Expr),
    Block(Vec<Statement>),
    If { condition: Expr, then: Box<Statement>, otherwise: Option<Box<Statement>> },
    Switch { selector: Expr, cases: Vec<Case> },
    Loop(Box<Loop>),
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

pub struct Case {
    /// `default` has none.
    pub value: Option<Expr>,
    pub span: Span,
    pub body: Vec<Statement>,
}

/// `for`, `while` and `do`.
pub struct Loop {
    pub start: Option<Statement>,
    /// An expression or a declaration, tested before the body.
    pub condition: Option<Statement>,
    pub body: Statement,
    pub step: Option<Expr>,
    /// The condition of a `do`, tested after the body.
    pub repeat_if: Option<Expr>,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Literal(naga::Literal),
    Name(Token),
    /// A function, or a constructor such as `vec2(…)` or `float[3](…)`.
    Call {
        name: Token,
        sizes: ArraySizes,
        arguments: Vec<Expr>,
    },
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Token),
    /// `array.length()`
    Length(Box<Expr>),
    Unary(Unary, Box<Expr>),
    /// `++` or `--`.
    Step {
        target: Box<Expr>,
        operator: Binary,
        postfix: bool,
    },
    /// Operators applied from left to right. A long sum stays flat, and so needs no stack.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    Assign {
        target: Box<Expr>,
        operator: Option<Binary>,
        value: Box<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    /// The comma operator.
    Sequence(Vec<Expr>),
    /// An initializer in braces.
    List(Vec<Expr>),
}

impl Expr {
    /// Whether `test` holds for this expression or any inside it.
    pub fn contains(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let within = |expr: &Expr| expr.contains(test);
        test(self)
            || match &self.kind {
                ExprKind::Literal(_) | ExprKind::Name(_) => false,
                ExprKind::Field(inner, _)
                | ExprKind::Length(inner)
                | ExprKind::Unary(_, inner)
                | ExprKind::Step { target: inner, .. } => within(inner),
                ExprKind::Index(a, b) | ExprKind::Assign { target: a, value: b, .. } => {
                    within(a) || within(b)
                }
                ExprKind::Chain(first, rest) => within(first) || rest.iter().any(|(_, expr)| within(expr)),
                ExprKind::Conditional(parts) => parts.iter().any(within),
                ExprKind::Call { arguments: parts, .. }
                | ExprKind::Sequence(parts)
                | ExprKind::List(parts) => parts.iter().any(within),
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Xor,
    Or,
}

/// In the order of `Binary`, each with how tightly it binds.
const OPERATORS: [(Binary, &str, u8); 19] = [
    (Binary::Multiply, "*", 11),
    (Binary::Divide, "/", 11),
    (Binary::Remainder, "%", 11),
    (Binary::Add, "+", 10),
    (Binary::Subtract, "-", 10),
    (Binary::ShiftLeft, "<<", 9),
    (Binary::ShiftRight, ">>", 9),
    (Binary::Less, "<", 8),
    (Binary::Greater, ">", 8),
    (Binary::LessEqual, "<=", 8),
    (Binary::GreaterEqual, ">=", 8),
    (Binary::Equal, "==", 7),
    (Binary::NotEqual, "!=", 7),
    (Binary::BitAnd, "&", 6),
    (Binary::BitXor, "^", 5),
    (Binary::BitOr, "|", 4),
    (Binary::And, "&&", 3),
    (Binary::Xor, "^^", 2),
    (Binary::Or, "||", 1),
];

impl Binary {
    pub fn written(symbol: &str) -> Option<Binary> {
        OPERATORS.iter().find(|entry| entry.1 == symbol).map(|entry| entry.0)
    }

    pub fn symbol(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    pub fn precedence(self) -> u8 {
        OPERATORS[self as usize].2
    }
}
