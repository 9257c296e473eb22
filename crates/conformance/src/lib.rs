//! Real shaders from other people's packages, for the conformance suites and the benchmarks.

pub mod corpus;
pub mod glslang;
