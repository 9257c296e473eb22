//! The two judges: a checker that proves allocated code right, and a simulator that runs it.
//!
//! This crate cannot see the back end, so it shares no analysis with what it judges.

#![warn(clippy::disallowed_methods)]

pub mod check;
pub mod sim;
