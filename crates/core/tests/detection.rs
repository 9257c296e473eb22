//! Telling a long text's language.

use regscope_core::settings::Language;

#[test]
fn only_bare_assignments_end_the_search_for_another_language() {
    let after = |line: &str, end: &str| Language::detect(&(line.repeat(1000) + end));
    assert_eq!(after("a = a + 1\n", "void main() {}"), Language::Ir);
    assert_eq!(after("a = a + 1;\n", "void main() {}"), Language::Glsl);
    assert_eq!(after("a line of a log\n", "FRAG\nDCL IN[0]\n"), Language::Tgsi);
}
