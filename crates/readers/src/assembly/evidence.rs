//! Tells a listing's language from its lines, and which chips it may be for.

use regscope_ir::settings::Language;
use regscope_ir::targets::Chip;
use regscope_ir::{Error, Result};

use super::ir3;
use super::paste::{self, Kind, first_word, is_in_name, span_in};
use super::table::matches_any;

/// The shapes of AMDGPU's mnemonics.
pub(super) const MNEMONICS: &str = "{v,s,ds,buffer,tbuffer,global,flat,scratch,image,lds}_* exp export";

/// One chip for each set of hazards, the likeliest first. Below, a letter stands for each.
const CANDIDATES: [(char, &str); 10] = [
    ('9', "gfx900"),
    ('B', "gfx1030"),
    ('C', "gfx1100"),
    ('D', "gfx1200"),
    ('m', "gfx90a"),
    ('M', "gfx942"),
    ('8', "gfx803"),
    ('7', "gfx700"),
    ('6', "gfx600"),
    ('A', "gfx1010"),
];

/// Words, and the candidates that have them.
const WORDS: [(&str, &str); 21] = [
    ("s_wait_* export s_barrier_{signal,wait} th:* scope:* ds_param_load global_{inv,wb} s_add_co_*", "D"),
    (
        "s_delay_alu v_dual_* {s,s_buffer,buffer,global,flat,scratch}_load_b* {buffer,global,flat,scratch}_store_b32 {buffer,global,flat}_store_b64 s_*_not1_* ds_{load,store}_* wait_exp:* v_wmma*",
        "CD",
    ),
    ("s_waitcnt", "6789mMABC"),
    ("lds_param_load", "C"),
    ("s_waitcnt_{vscnt,depctr} dlc buffer_gl0_inv", "ABC"),
    (
        "s_clause s_code_end v_*_nc_* v_*_co_ci_* dim:* null s_*_saveexec_b32 s_denorm_mode v_permlanex16_*",
        "ABCD",
    ),
    ("s_inst_prefetch", "AB"),
    ("*_dword *_dwordx* ds_{read,write}* s_andn2_* v_interp_p1_*", "6789mMAB"),
    (
        "global_* scratch_* v_pk_* v_{add3,or3,lshl_add,lshl_or,add_lshl,and_or}_* v_add_co_* s_mul_hi_*",
        "9mMABCD",
    ),
    ("v_{addc,subb}_co_*", "9mM"),
    ("v_{addc,subb}_u32* v_mul_lo_i32", "678"),
    ("v_{add,sub,subrev}_i32_e32 addr64 v_{lshl,lshr}_b64 v_ashr_i64 v_{lshl,lshr}_b32_e32", "67"),
    ("v_{add,sub,subrev}_u32_e32 v_{add,sub,subrev}_u32_e64", "89mM"),
    ("*_sdwa", "89mMAB"),
    (
        "*_dpp v_*_u16* v_{add,mul,fma,mac}_f16* s_cmp_{eq,lg}_u64 v_perm_b32 ds_{permute,bpermute}_*",
        "89mMABCD",
    ),
    ("flat_* v_mad_u64_u32 *_dwordx3", "789mMABCD"),
    ("v_mfma_* v_accvgpr_*", "mM"),
    ("sc0 sc1 nt v_smfmac_* v_mov_b64* v_lshl_add_u64 buffer_inv", "M"),
    ("glc slc", "6789mABC"),
    ("image_* exp", "6789mABCD"),
    ("buffer_wbinvl1*", "6789m"),
];

/// `None` without a line that only a listing has.
pub fn language_of(source: &str) -> Option<Language> {
    // This is asked of every text at every key, so most are spared a closer look.
    let marks = ["s_", "v_", "_load", "_store", "_atomic", "image_", "exp", "p_", ": %"];
    let has_component = source.match_indices('.').any(|(at, _)| {
        source[..at].ends_with(|c: char| c.is_ascii_digit())
            && source[at + 1..].starts_with(['x', 'y', 'z', 'w'])
    });
    if !has_component && !marks.iter().any(|mark| source.contains(mark)) {
        return None;
    }
    let mut weak = None;
    for line in paste::lines(source, false).filter(|line| line.kind == Kind::Code) {
        if is_amdgpu_instruction(line.code) || line.code.starts_with(".amdgcn_target") {
            return Some(Language::Amdgpu);
        } else if has_component && ir3::is_evident(line.code) {
            return Some(Language::Ir3);
        } else if is_aco(line.code) || line.comment.starts_with("/* logical preds:") {
            weak = Some(Language::Aco);
        } else if line.code == "s_endpgm" || line.code.starts_with("s_setpc_b64 s[") {
            weak = weak.or(Some(Language::Amdgpu));
        }
    }
    weak.or_else(|| is_amdgpu_test(source).then_some(Language::Amdgpu))
}

/// Whether its instructions stand only in FileCheck's lines.
pub(super) fn is_amdgpu_test(source: &str) -> bool {
    let has_code = |is_test| {
        paste::lines(source, is_test).any(|line| is_amdgpu_instruction(line.code) || line.code == "s_endpgm")
    };
    !has_code(false) && has_code(true)
}

/// A mnemonic of the right shape, then a register and a comma. No other language has such a line.
pub(super) fn is_amdgpu_instruction(code: &str) -> bool {
    let code = code
        .split_once(": ")
        .filter(|(label, _)| label.chars().all(is_in_name))
        .map_or(code, |(_, rest)| rest.trim_start());
    let (mnemonic, rest) = first_word(code);
    let Some((first, _)) = rest.split_once(',') else { return false };
    let first = first.rsplit(' ').next().filter(|_| mnemonic.starts_with("exp")).unwrap_or(first);
    let is_register = starts_with_register(first)
        || ["vcc", "exec", "m0", "off"].iter().any(|name| first.starts_with(name));
    is_register
        && !rest.starts_with('=')
        && matches_any(
            "{v,s,ds,buffer,tbuffer,global,flat,scratch}_*_* {image,lds}_* exp export",
            &mnemonic.to_ascii_lowercase(),
        )
}

/// `v1`, `s[0:1]` or `a3`.
pub(super) fn starts_with_register(text: &str) -> bool {
    text.strip_prefix(['v', 's', 'a'])
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == '['))
}

/// `v1: %5:v[0] = …`
pub(super) fn is_aco(code: &str) -> bool {
    let Some((class, rest)) = code.split_once(": ") else { return code.starts_with("p_logical_") };
    let size =
        class.strip_prefix("lv").or(class.strip_prefix(['v', 's'])).map(|size| size.trim_end_matches('b'));
    size.is_some_and(|size| size.parse::<u8>().is_ok())
        && rest.starts_with(['%', '('])
        && rest.contains('%')
        && rest.contains(" = ")
}

/// The chips that a text may be for, the likeliest first. There is one if the text names it, and none if it is no listing.
pub fn chips(source: &str, language: Language) -> Result<Vec<&'static str>> {
    match language {
        Language::Amdgpu | Language::Aco => amd_chips(source),
        Language::Ir3 => Ok(ir3::chips(source)),

        _ => Ok(language.own_target().into_iter().collect()),
    }
}

fn amd_chips(source: &str) -> Result<Vec<&'static str>> {
    for key in [".amdgcn_target", ".amd_amdgpu_isa", "amdhsa.target:"] {
        let line = source.find(key).and_then(|at| source[at..].split(['\n', '\r']).next());
        if let Some(name) =
            line.and_then(|line| line[line.find("gfx")?..].split([':', '"', '\'', '+', ' ']).next())
        {
            let unknown = || {
                Error::at(
                    span_in(source, name),
                    format!("Regscope does not know the chip `{name}`; set `target` to the nearest"),
                )
            };
            return Ok(vec![Chip::named(name).ok_or_else(unknown)?.name]);
        }
    }
    let possible = possible_letters(source);
    // Prose and command lines name chips too. Only those that have the instructions count.
    let mut named: Vec<&str> = Vec::new();
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let may_be_chip = |word: &&str| {
        word.len() >= 4
            && !word.contains('_')
            && !word.starts_with(['0', 'B'])
            && !word[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let mut seen = rustc_hash::FxHashSet::default();
    for chip in source
        .split(|c| !is_in_word(c))
        .filter(may_be_chip)
        .filter(|word| seen.insert(*word))
        .filter_map(Chip::named)
    {
        if possible.contains(&letter_of(chip))
            && !named.contains(&chip.name)
            && named.len() < CANDIDATES.len()
        {
            named.push(chip.name);
        }
    }
    if !named.is_empty() {
        return Ok(named);
    }
    // The two generations of RDNA before 3 have the same hazards.
    let is_distinct = |letter: char| letter != 'A' || !possible.contains(&'B');
    Ok(CANDIDATES
        .iter()
        .filter(|(letter, _)| possible.contains(letter) && is_distinct(*letter))
        .map(|candidate| candidate.1)
        .collect())
}

fn letter_of(chip: Chip) -> char {
    match (chip.generation, chip.cdna) {
        (_, 1 | 2) => 'm',
        (_, 3..) => 'M',
        (10, _) => {
            if chip.family == "RDNA 1" {
                'A'
            } else {
                'B'
            }
        }
        (11, _) => 'C',
        (12.., _) => 'D',
        (generation, _) => char::from(b'0' + generation),
    }
}

/// Each word narrows the candidates, unless it would leave none.
fn possible_letters(source: &str) -> Vec<char> {
    let mut possible: Vec<char> = CANDIDATES.iter().map(|candidate| candidate.0).collect();
    let mut narrow = |letters: &str| {
        if possible.iter().any(|&letter| letters.contains(letter)) {
            possible.retain(|&letter| letters.contains(letter));
        }
        possible.len() == 1
    };
    let mut seen = rustc_hash::FxHashSet::default();
    for line in paste::lines(source, is_amdgpu_test(source)).filter(|line| line.kind == Kind::Code) {
        let (mnemonic, rest) = first_word(line.code);
        if !mnemonic.contains('_') && !mnemonic.starts_with("exp")
            || mnemonic.starts_with('.')
            || mnemonic.ends_with(':')
            || rest.contains('%')
        {
            continue;
        }
        // A scalar load's encoding starts differently in gfx6, gfx8 and gfx10.
        let encoding = line.comment.rsplit(':').next().unwrap_or_default().trim_start_matches([';', ' ']);
        let by_encoding =
            match encoding.get(..2).filter(|_| mnemonic.starts_with("s_load") && encoding.len() >= 8) {
                Some("f4" | "F4") => "ABCD",
                Some("c0" | "C0") if encoding.len() >= 17 && seen.insert("c0") => "789mM",
                _ => "",
            };
        let is_modifier = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.ends_with(',') && word.len() < 40
        };
        let modifiers = rest
            .split(' ')
            .skip(1)
            .filter(is_modifier)
            .map(|word| word.split_inclusive(':').next().unwrap_or(word));
        for word in modifiers
            .filter(|word| !word.contains('_') || word.ends_with(':'))
            .chain([mnemonic])
            .filter(|word| seen.insert(word))
        {
            if WORDS.iter().filter(|row| matches_any(row.0, word)).any(|row| narrow(row.1)) {
                return possible;
            }
        }
        narrow(by_encoding);
    }
    possible
}
