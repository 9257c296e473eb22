//! Linear algebra on vectors and matrices.

use super::builder::{Builder, Word, calc};
use super::shape::Kind;
use super::value::Value;

pub fn dot(code: &mut Builder, kind: Kind, a: &[Word], b: &[Word]) -> Word {
    let add_product = |sum: Option<Word>, (&a, &b): (&Word, &Word)| {
        Some(match (kind, sum) {
            (Kind::Float, None) => calc!(code, Fmul(a, b)),
            (Kind::Float, Some(sum)) => calc!(code, Fmad(a, b, sum)),
            (_, None) => calc!(code, Mul(a, b)),
            (_, Some(sum)) => calc!(code, Imad(a, b, sum)),
        })
    };
    a.iter().zip(b).fold(None, add_product).unwrap_or(Word::ZERO)
}

fn float_dot(code: &mut Builder, a: &Value, b: &Value) -> Word {
    dot(code, Kind::Float, &a.words, &b.words)
}

/// A matrix times a matrix or a column, or a row times a matrix.
pub fn product(code: &mut Builder, a: &Value, b: &Value) -> Value {
    let inner = if a.is_matrix() { a.columns() } else { a.words.len() };
    let rows = a.words.len() / inner;
    let entry = |column: usize, row: usize| {
        let across: Vec<Word> = a.words.iter().copied().skip(row).step_by(rows).collect();
        dot(code, Kind::Float, &across, &b.words[column * inner..][..inner])
    };
    let result = Value::matrix(b.words.len() / inner, rows, entry);
    if a.is_matrix() && b.is_matrix() { result } else { Value::vector(Kind::Float, result.words.to_vec()) }
}

pub fn cross(code: &mut Builder, a: &Value, b: &Value) -> Value {
    let (a, b) = (&a.words, &b.words);
    let component = |(i, j): (usize, usize)| calc!(code, Fmsub({ a[i] }, { b[j] }, Fmul({ a[j] }, { b[i] })));
    Value::vector(Kind::Float, [(1, 2), (2, 0), (0, 1)].map(component))
}

pub fn length(code: &mut Builder, v: &Value) -> Value {
    let length = match v.words[..] {
        [x] => calc!(code, Fabs(x)),
        _ => calc!(code, Sqrt({ float_dot(code, v, v) })),
    };
    Value::scalar(Kind::Float, length)
}

pub fn normalize(code: &mut Builder, v: &Value) -> Value {
    let square = float_dot(code, v, v);
    match square.float() {
        // It has no direction. Mesa folds it to itself.
        Some(0.0) => return v.clone(),
        Some(_) => return Value::zip(Kind::Float, [v], |[x]| calc!(code, Fdiv(x, Sqrt(square)))),
        None => {}
    }
    let scale = calc!(code, Rsq(square));
    Value::zip(Kind::Float, [v], |[x]| calc!(code, Fmul(x, scale)))
}

pub fn face_forward(code: &mut Builder, normal: &Value, incident: &Value, reference: &Value) -> Value {
    let facing = float_dot(code, incident, reference);
    Value::zip(Kind::Float, [normal], |[n]| calc!(code, SelectNeg(facing, n, Fneg(n))))
}

pub fn reflect(code: &mut Builder, incident: &Value, normal: &Value) -> Value {
    let twice = calc!(code, Fmul({ float_dot(code, normal, incident) }, 2.0));
    Value::zip(Kind::Float, [incident, normal], |[i, n]| calc!(code, Fnmad(twice, n, i)))
}

pub fn refract(code: &mut Builder, incident: &Value, normal: &Value, eta: Word) -> Value {
    let cosine = float_dot(code, normal, incident);
    let k = calc!(code, Fnmad(Fmul(eta, eta), Fnmad(cosine, cosine, 1.0), 1.0));
    let along = calc!(code, Fmad(eta, cosine, Sqrt(k)));
    Value::zip(Kind::Float, [incident, normal], |[i, n]| {
        calc!(code, SelectNeg(k, 0.0, Fnmad(along, n, Fmul(eta, i))))
    })
}

/// Determinants of the square parts of a matrix, by expansion. Each is computed once.
struct Minors<'a> {
    matrix: &'a Value,
    /// By the sets of columns and of rows that are left.
    known: [[Option<Word>; 16]; 16],
}

impl Minors<'_> {
    fn of(&mut self, code: &mut Builder, columns: usize, rows: usize) -> Word {
        if let Some(known) = self.known[columns][rows] {
            return known;
        }
        let column = columns.trailing_zeros() as usize;
        let rest = columns & (columns - 1);
        let mut sum = Word::ZERO;
        for (position, row) in (0..4).filter(|row| rows >> row & 1 == 1).enumerate() {
            let entry = self.matrix.entry(column, row);
            if rest == 0 {
                return entry;
            }
            let minor = self.of(code, rest, rows ^ 1 << row);
            sum = match position {
                0 => calc!(code, Fmul(entry, minor)),
                2 => calc!(code, Fmad(entry, minor, sum)),
                _ => calc!(code, Fnmad(entry, minor, sum)),
            };
        }
        *self.known[columns][rows].insert(sum)
    }
}

pub fn determinant(code: &mut Builder, matrix: &Value) -> Value {
    let all = (1 << matrix.columns()) - 1;
    Value::scalar(Kind::Float, Minors { matrix, known: Default::default() }.of(code, all, all))
}

pub fn inverse(code: &mut Builder, matrix: &Value) -> Value {
    let size = matrix.columns();
    let (all, mut minors) = ((1 << size) - 1, Minors { matrix, known: Default::default() });
    let determinant = minors.of(code, all, all);
    let scale = calc!(code, Rcp(determinant));
    Value::matrix(size, size, |column, row| {
        let minor = minors.of(code, all ^ 1 << row, all ^ 1 << column);
        match (determinant.literal().is_some(), (column + row) % 2 == 0) {
            (true, true) => calc!(code, Fdiv(minor, determinant)),
            (true, false) => calc!(code, Fdiv(Fneg(minor), determinant)),
            (false, true) => calc!(code, Fmul(minor, scale)),
            (false, false) => calc!(code, Fnmul(minor, scale)),
        }
    })
}
