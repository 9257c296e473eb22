//! Declarations of variables, structures, blocks and functions.

use regscope_ir::Result;

use super::{Parser, is_name};
use crate::glsl::syntax::{
    ArraySizes, Declaration, Declarator, Expr, ExprKind, Function, InterfaceBlock, Item, Qualifiers, TypeName,
};
use crate::glsl::token::{Kind, Token};

const QUALIFIERS: &str = "const uniform in out inout attribute varying buffer shared centroid sample patch \
    flat smooth noperspective invariant precise lowp mediump highp coherent volatile restrict readonly writeonly";

impl Parser<'_> {
    /// Nothing, for what has no bearing on the code.
    pub(super) fn item(&mut self) -> Result<Option<Item>> {
        if self.eat(";") || self.skip_precision()? {
            return Ok(None);
        }
        let qualifiers = self.qualifiers()?;
        if !qualifiers.words.is_empty() || !qualifiers.layout.is_empty() {
            if self.eat(";") {
                return Ok(Some(Item::Defaults(qualifiers)));
            }
            if is_name(self.peek()) && self.ahead(1).is("{") {
                return self.block(qualifiers).map(Some);
            }
            let requalifies = qualifiers.has("invariant") || qualifiers.has("precise");
            if requalifies && (self.ahead(1).is(";") || self.ahead(1).is(",")) {
                self.list(";", Self::name)?;
                return Ok(None);
            }
        }
        let ty = self.type_name()?;
        if self.ahead(1).is("(") {
            let mut function = self.signature(ty)?;
            if !self.eat(";") {
                function.body = Some(self.braced_statements()?);
            }
            return Ok(Some(Item::Function(function)));
        }
        let declaration = self.declarators(qualifiers, ty)?;
        self.expect(";")?;
        Ok(Some(Item::Declaration(declaration)))
    }

    /// Skips `precision mediump float;`, since all values have 32 bits.
    pub(super) fn skip_precision(&mut self) -> Result<bool> {
        let found = self.peek().is("precision") && self.ahead(1).kind == Kind::Word;
        if found {
            self.advance();
            self.qualifiers()?;
            self.type_name()?;
            self.expect(";")?;
        }
        Ok(found)
    }

    fn block(&mut self, qualifiers: Qualifiers) -> Result<Item> {
        let name = self.name()?;
        let members = self.members()?;
        let instance = if self.peek().is(";") { None } else { Some(self.declarator()?) };
        self.expect(";")?;
        Ok(Item::Block(InterfaceBlock { qualifiers, name, members, instance }))
    }

    pub(super) fn signature(&mut self, result: TypeName) -> Result<Function> {
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            let (qualifiers, ty) = (parser.qualifiers()?, parser.type_name()?);
            let declarators = if is_name(parser.peek()) { vec![parser.declarator()?] } else { Vec::new() };
            Ok(Declaration { qualifiers, ty, declarators })
        })?;
        Ok(Function { result, name, parameters, body: None })
    }

    fn at_qualifier(&self) -> bool {
        let (word, next) = (self.peek(), self.ahead(1));
        let may_qualify = next.kind == Kind::Word || !is_name(word) || (word.is("buffer") && next.is(";"));
        word.kind == Kind::Word && may_qualify && QUALIFIERS.split(' ').any(|known| word.is(known))
    }

    /// A declaration starts with a qualifier, `struct`, or a word and another, perhaps past brackets.
    pub(super) fn at_declaration(&self) -> bool {
        if self.at_qualifier() || self.peek().is("struct") || self.peek().is("void") {
            return true;
        }
        let (mut distance, mut open) = (1, 0usize);
        loop {
            let token = self.ahead(distance);
            match &*token.text {
                "[" => open += 1,
                "]" if open > 0 => open -= 1,
                _ if open > 0 && token.kind != Kind::End => {}
                _ => return is_name(self.peek()) && is_name(token),
            }
            distance += 1;
        }
    }

    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            if self.at_qualifier() {
                qualifiers.words.push(self.advance().clone());
            } else if self.peek().is("layout") && self.ahead(1).is("(") {
                self.at += 2;
                qualifiers.layout.extend(self.list(")", Self::layout_entry)?);
            } else {
                return Ok(qualifiers);
            }
        }
    }

    fn layout_entry(&mut self) -> Result<(Token, Option<Expr>)> {
        let key = self.name()?;
        Ok((key, if self.eat("=") { Some(self.assignment()?) } else { None }))
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let first = self.peek();
        if !is_name(first) && !first.is("void") && !first.is("struct") {
            return self.unexpected("a type");
        }
        let mut name = self.advance().clone();
        let mut members = None;
        if first.is("struct") {
            if !self.peek().is("{") {
                name = self.name()?;
            }
            members = Some(self.nested(Self::members)?);
        }
        Ok(TypeName { name, members, sizes: self.array_sizes()? })
    }

    fn members(&mut self) -> Result<Vec<Declaration>> {
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            members.push(self.declaration()?);
            self.expect(";")?;
        }
        Ok(members)
    }

    pub(super) fn array_sizes(&mut self) -> Result<ArraySizes> {
        let mut sizes = Vec::new();
        while self.eat("[") {
            sizes.push(if self.peek().is("]") { None } else { Some(self.nested(Self::expression)?) });
            self.expect("]")?;
        }
        Ok(sizes)
    }

    /// Without its semicolon.
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        let (qualifiers, ty) = (self.qualifiers()?, self.type_name()?);
        self.declarators(qualifiers, ty)
    }

    pub(super) fn declarators(&mut self, qualifiers: Qualifiers, ty: TypeName) -> Result<Declaration> {
        let mut declarators = Vec::new();
        let mut more = !self.peek().is(";");
        while more {
            declarators.push(self.declarator()?);
            more = self.eat(",");
        }
        Ok(Declaration { qualifiers, ty, declarators })
    }

    fn declarator(&mut self) -> Result<Declarator> {
        let (name, sizes) = (self.name()?, self.array_sizes()?);
        let initializer = if self.eat("=") { Some(self.initializer()?) } else { None };
        Ok(Declarator { name, sizes, initializer })
    }

    fn initializer(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if !self.eat("{") {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.list("}", Self::initializer))?;
        Ok(Expr { kind: ExprKind::List(items), span: self.since(start) })
    }
}
