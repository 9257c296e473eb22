fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // The compiler recurses up to the nesting limit, and wasm's default stack is only 1 MiB.
        println!("cargo::rustc-link-arg-bins=-zstack-size={}", 8 << 20);
        // They tell xtask/src/split.rs what refers to what.
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
