//! A shader's stage. `Auto` is that of a program that is no shader, or whose text decides.

use crate::choice::choices;

choices! {
    Stage { Auto "auto", Vertex "vertex", Fragment "fragment", Compute "compute" }
}
