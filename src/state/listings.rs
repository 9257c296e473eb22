//! What changes when the source is a real compiler's listing, which is judged by itself and never run.

use regscope_ir::settings::{Language, Settings};
use regscope_ir::targets::{Chip, adreno_generation};
use regscope_readers::{assembly, language_of};

use super::{InputTab, Pane, State, Work};

/// Stands among the allocators for the result that MIR comes with.
pub const LLVM: &str = "llvm";

pub fn choose_allocator(settings: &mut Settings, word: &str, is_mir: bool) {
    settings.0.remove("reallocate");
    if word != LLVM {
        settings.set("allocator", word);
        settings.0.extend(is_mir.then(|| ("reallocate".to_owned(), "on".to_owned())));
    }
}

impl State {
    pub fn is_listing(&self) -> bool {
        self.config.options.language.is_listing()
    }

    pub fn is_mir(&self) -> bool {
        self.config.options.language == Language::Mir
    }

    /// Whether an allocator can be chosen, and compared with others.
    pub fn has_allocators(&self) -> bool {
        !self.is_listing() || self.is_mir()
    }

    /// Lets go of the views that a listing does not have.
    pub(super) fn fit_listing(&mut self) {
        let (is_listing, is_mir, work) = (self.is_listing(), self.is_mir(), &mut self.work);
        let view = &mut work.view;
        view.unallocated = is_listing && self.report.is_unallocated();
        if !is_listing {
            return;
        }
        (view.steps, view.debug) = (None, None);
        (view.stalls, view.editing, view.allocator_table) =
            (false, is_mir && view.editing, is_mir && view.allocator_table);
        view.input_tab = if view.input_tab == InputTab::Passes { InputTab::Source } else { view.input_tab };
        view.compare.iter_mut().for_each(|comparing| comparing.chart = false);
        view.enlarged = view.enlarged.filter(|&pane| view.has(pane));
        view.tab = if view.has(view.tab) { view.tab } else { Pane::Intervals };
    }
}

impl Work {
    /// After an edit that made the text a listing or another one, or put other code in a listing's place.
    pub(super) fn suit_listing(&mut self, before: Language, is_replaced: bool) {
        let language = self.language();
        if language != before && (language.is_cpu_assembly() || before.is_cpu_assembly()) {
            // Assembly is for one machine, which brings its own budget.
            let (mut settings, own) = (self.settings.clone(), language.own_target());
            if self.edited_target().is_none() && settings.get("target") != own {
                settings.0.retain(|key, _| {
                    !["target", "hazards", "simd"].contains(&key.as_str()) && !key.starts_with("regs")
                });
                self.configure(settings);
            }
        }
        if !(is_replaced || language != before && language.is_listing())
            || !before.is_listing() && !language.is_listing()
        {
            return;
        }
        let chips = assembly::chips(&self.source, language).unwrap_or_default();
        let suits = |target: &str| match (language, &chips[..]) {
            _ if self.edited_target().is_some() => language == before || self.source.trim().is_empty(),
            // The text's own word counts for more than a choice that was made for another.
            (_, [named]) if language.is_listing() && self.source.contains(named) => target == *named,
            (Language::Mir, _) => false,
            (Language::Ir3, _) => adreno_generation(target).is_some(),
            _ => Chip::named(target).is_some(),
        };
        let mut settings = self.settings.clone();
        if !settings.get("target").is_some_and(suits) {
            settings.0.retain(|key, _| {
                !["target", "hazards", "simd"].contains(&key.as_str()) && !key.starts_with("regs.")
            });
        }
        self.configure(settings);
        if language.is_listing() {
            self.drop_untouched_code();
        }
        // MIR's allocated code may be pasted apart, as any other's.
        if language.is_listing() && language != Language::Mir {
            self.set_aside = self.allocated.take().or(self.set_aside.take());
        }
    }

    pub(super) fn language(&self) -> Language {
        use regscope_ir::choice::Choice;
        self.settings.get("language").and_then(Language::read).unwrap_or_else(|| language_of(&self.source))
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::state::CodeChange;

    const FRAGMENT: &str = "global_load_dword v1, v0, s[0:1]\nv_add_f32 v2, v1, v1\n";

    fn settings_after(settings: &str, texts: &[&str]) -> Settings {
        let work = Work { settings: Settings::parse(settings).unwrap(), ..Work::new("", "x = a + b\nret x") };
        let mut state = State::new((work, None), |_| ());
        for text in texts {
            state.edit(text);
            state.refresh_config();
        }
        state.work.settings
    }

    #[test]
    fn a_paste_keeps_a_chip_that_may_be_its_own_and_no_other_target() {
        let named = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n{FRAGMENT}");
        assert_eq!(settings_after("target=adreno hazards=all,-sy", &[FRAGMENT]), Settings::default());
        assert_eq!(settings_after("target=gfx1030", &["", FRAGMENT]).get("target"), Some("gfx1030"));
        assert_eq!(settings_after("target=gfx1030", &[&named]), Settings::default());
        assert_eq!(settings_after("target=gfx1030", &["add.f r0.x, r0.y, r0.z"]), Settings::default());
    }

    #[test]
    fn a_listing_that_is_pasted_as_allocated_code_becomes_the_input() {
        let mut state = State::new((Work { allocated: Some("".into()), ..Work::default() }, None), |_| ());
        state.change_code(CodeChange::Type(FRAGMENT.to_owned()));
        assert_eq!((&*state.work.source, state.work.judged_code()), (FRAGMENT, None));
    }
}
