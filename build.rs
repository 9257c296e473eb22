//! The build script of the site's wasm modules.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-check-cfg=cfg(split)");
    if !env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        return;
    }
    // The readers and the passes recurse up to the nesting limit, and wasm's default stack is only 1 MiB.
    println!("cargo::rustc-link-arg-bins=-zstack-size={}", 8 << 20);
    // A release is cut into parts by xtask/src/split.rs, which needs to know what refers to what.
    let has_parts = env!("CARGO_PKG_NAME") != "regscope-shader-wasm";
    if has_parts && env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rustc-cfg=split");
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
