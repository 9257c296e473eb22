//! The layers hold: each crate depends only on those below it, and none has a cycle among its top-level modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro2::{TokenStream, TokenTree};
use serde_json::Value;
use walkdir::WalkDir;

/// Each crate of the product, and those that it may depend on, all without `regscope-`. Tests may use any.
/// The view and the page use the readers only to tell a text's language.
const LAYERS: [(&str, &str); 12] = [
    ("ir", ""),
    ("judge", "ir"),
    ("backend", "ir"),
    ("readers", "ir"),
    ("shader", "ir readers"),
    ("shader-wasm", "ir shader"),
    ("core", "ir judge backend readers shader"),
    ("view", "ir readers"),
    ("explain", "ir judge backend readers core view"),
    ("worker", "ir readers core view explain"),
    ("cli", "ir judge readers shader core view explain"),
    ("regscope", "ir readers view"),
];

/// These measure, test or build the product, and may use all of it.
const TOOLS: [&str; 4] = ["bench", "conformance", "fuzz", "xtask"];

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Each dependency that the layers forbid, among the `packages` of `cargo metadata`.
fn breaches(packages: &Value) -> Vec<String> {
    let short =
        |package: &Value| package["name"].as_str().unwrap().trim_start_matches("regscope-").to_owned();
    let mut breaches = Vec::new();
    for package in packages.as_array().unwrap() {
        let name = short(package);
        if TOOLS.contains(&name.as_str()) {
            continue;
        }
        let (_, allowed) =
            LAYERS.iter().find(|layer| layer.0 == name).unwrap_or_else(|| panic!("{name} has no layer"));
        for dependency in package["dependencies"].as_array().unwrap() {
            let (used, is_ours) = (short(dependency), dependency["path"].is_string());
            // Only a plain dependency has no kind. The others are not part of what is shipped.
            if is_ours && dependency["kind"].is_null() && !allowed.split(' ').any(|layer| layer == used) {
                breaches.push(format!("{name} uses {used}"));
            }
        }
    }
    breaches
}

#[test]
fn each_crate_uses_only_the_layers_below_it() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(workspace());
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    assert_eq!(breaches(&metadata["packages"]), [""; 0]);
}

#[test]
fn a_judge_that_uses_the_back_end_is_found() {
    let dependency = |name: &str| serde_json::json!({ "name": name, "path": "..", "kind": null });
    let dependencies = [dependency("regscope-ir"), dependency("regscope-backend")];
    let packages = serde_json::json!([{ "name": "regscope-judge", "dependencies": dependencies }]);
    assert_eq!(breaches(&packages), ["judge uses backend"]);
}

fn tokens(text: &str) -> Vec<TokenTree> {
    text.parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is(token: Option<&TokenTree>, text: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
}

/// Collects the names at the crate's root that paths lead to, from code that is `depth` modules down.
fn names_at_root(code: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    // How deep the module is that the path so far names.
    let mut path: Option<usize> = None;
    for (at, token) in code.iter().enumerate() {
        let before = |count: usize| code.get(at.wrapping_sub(count));
        match token {
            TokenTree::Ident(word) if word == "crate" => path = Some(0),
            TokenTree::Ident(word) if word == "super" => path = path.unwrap_or(depth).checked_sub(1),
            TokenTree::Punct(sign) if sign.as_char() == ':' => {}
            TokenTree::Ident(word) if path.take() == Some(0) => _ = names.insert(word.to_string()),
            TokenTree::Group(group) => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                if path.take() == Some(0) {
                    let items = inner.split(|token| is(Some(token), ","));
                    names.extend(items.filter_map(|item| Some(item.first()?.to_string())));
                } else if !is(before(2), "mod") {
                    names_at_root(&inner, depth, names);
                } else if !is(before(1), "tests") {
                    names_at_root(&inner, depth + 1, names);
                }
            }
            _ => path = None,
        }
    }
}

/// For each name that the root imports, the module that it is from.
fn imports_of_root(root: &str) -> BTreeMap<String, String> {
    let mut imports = BTreeMap::new();
    for item in tokens(root).split(|token| is(Some(token), ";")) {
        let Some(start) = item.iter().position(|token| is(Some(token), "use")) else { continue };
        let path = item[start + 1..].iter().cloned().collect::<TokenStream>().to_string();
        let mut words =
            path.split([' ', ':', ',', '{', '}', '\n']).filter(|word| !["", "self", "crate"].contains(word));
        let module = words.next().unwrap();
        imports.extend(words.map(|name| (name.to_owned(), module.to_owned())));
    }
    imports
}

/// The uses among a crate's top-level modules that lie on a cycle or between two. Paths are from its `src`.
fn cycles(files: &[(PathBuf, String)]) -> Vec<String> {
    let mut imports = BTreeMap::new();
    let mut named: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, text) in files {
        let path = path.with_extension("");
        let parts: Vec<&str> =
            path.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
        match parts[..] {
            ["lib" | "main"] => imports.extend(imports_of_root(text)),
            ["bin", ..] | [.., "tests"] => {}
            _ => names_at_root(&tokens(text), parts.len(), named.entry(parts[0].to_owned()).or_default()),
        }
    }
    let mut uses = BTreeSet::new();
    for (module, names) in &named {
        for name in names {
            let used = if named.contains_key(name) { Some(name) } else { imports.get(name) };
            uses.extend(used.filter(|&used| used != module).map(|used| (module, used)));
        }
    }
    // A use is on no cycle if nothing leads to it, or nothing leads on from it.
    loop {
        let all = uses.clone();
        uses.retain(|(from, to)| {
            all.iter().any(|other| other.1 == *from) && all.iter().any(|other| other.0 == *to)
        });
        if uses == all {
            return uses.iter().map(|(from, to)| format!("{from} uses {to}")).collect();
        }
    }
}

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| {
        (path.strip_prefix(folder).unwrap().to_owned(), std::fs::read_to_string(&path).unwrap())
    };
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(read).collect()
}

#[test]
fn no_crate_has_a_cycle_among_its_modules() {
    let crates = std::fs::read_dir(workspace().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let mut found = Vec::new();
    for folder in crates.chain([".", "fuzz", "xtask"].map(|folder| workspace().join(folder))) {
        let uses = cycles(&sources(&folder.join("src")));
        if !uses.is_empty() {
            found.push(format!("{}: {}", folder.display(), uses.join(", ")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_cycle_is_found_however_its_paths_are_written() {
    let with = |path: &str, text: &str| {
        let files = [
            ("lib.rs", "mod a; mod b; mod c; pub use a::{A, B};"),
            ("a.rs", "use crate::{b, c};"),
            ("c.rs", ""),
            (path, text),
        ];
        cycles(&files.map(|(path, text)| (path.into(), text.to_owned())))
    };
    for (path, text) in [
        ("b.rs", "use crate::a::A;"),
        ("b.rs", "use crate::{c::C, a::{A, B}};"),
        ("b.rs", "use crate::B;"),
        ("b/mod.rs", "fn f() { m!(super::a::g()) }"),
        ("b/inner.rs", "use super::super::a;"),
        ("b.rs", "mod inner { use super::super::a; }"),
    ] {
        assert_eq!(with(path, text), ["a uses b", "b uses a"], "{text}");
    }
    for (path, text) in [
        ("b.rs", "/// See [`crate::a`].\npub(crate) fn a() {}"),
        ("b/inner.rs", "use super::a;"),
        ("b.rs", "mod tests { use crate::a; }"),
    ] {
        assert_eq!(with(path, text), [""; 0], "{text}");
    }
}
