//! The `.ir` language: reading it into a tree, and printing flat code so that it reads back.

mod assignment;
mod control;
mod declaration;
mod expression;
mod lexer;
mod marks;
mod operation;
mod parser;
mod print;
mod spell;
mod statement;

pub use lexer::Token;
pub use marks::mark_text;
pub use parser::{parse, parse_allocated};
pub use print::{Line, Piece, PieceKind, Printer, print, print_with_lines};
pub use spell::ResultTypes;
pub(crate) use spell::{spell, spell_as, spell_operand};
