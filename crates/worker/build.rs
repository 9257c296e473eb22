fn main() {
    // The compiler recurses up to the nesting limit, and wasm's default stack is only 1 MiB.
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-bins=-zstack-size={}", 8 << 20);
    }
}
