//! Regscope's compiler.
