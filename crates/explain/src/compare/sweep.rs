//! Spill code, cycles and occupancy against the budget of one register file.

use regscope_core::Verdict;
use regscope_core::pipeline::{Compiled, Request};
use regscope_ir::Result;
use regscope_ir::order::SortedSet;
use regscope_ir::settings::Settings;
use regscope_readers::configure;
use regscope_view::compare::Measure;

use crate::report::compile_fitting;

/// A wider range than this is sampled.
const MOST_BUDGETS: u32 = 24;

/// `key` is the setting of the budget, such as `regs`.
pub struct Sweep<'a> {
    pub source: &'a str,
    pub request: &'a Request<'a>,
    pub key: &'a str,
}

impl Sweep<'_> {
    /// The budgets worth trying: from the least to a little past the last that changes anything.
    pub fn budgets(&self, configurations: &[Settings]) -> Result<Vec<u32>> {
        let (mut landmarks, mut refusal) = (Vec::new(), None);
        for settings in configurations {
            match self.landmarks(settings) {
                Ok(found) => landmarks.extend(found),
                Err(error) => refusal = Some(error),
            }
        }
        let (Some(&least), Some(&most)) = (landmarks.iter().min(), landmarks.iter().max()) else {
            return refusal.map_or(Ok(Vec::new()), Err);
        };
        landmarks.extend((0..MOST_BUDGETS).map(|index| least + (most - least) * index / (MOST_BUDGETS - 1)));
        Ok(SortedSet::from_iter(landmarks).into_vec())
    }

    /// The ends of the range, the peak pressure, and both sides of each step in occupancy.
    fn landmarks(&self, settings: &Settings) -> Result<Vec<u32>> {
        let target = configure(self.source, settings)?.target;
        let Some(file) = (0..target.files.len()).find(|&file| target.budget_key(file) == self.key) else {
            return Ok(Vec::new());
        };
        let capacity = target.files[file].capacity();
        let roomy = self.compile(settings, capacity)?;
        let roomy = &roomy.stats().files[file];
        let remedy = self.compile(settings, 0).err().and_then(|error| error.remedy);
        let least = remedy
            .filter(|remedy| remedy.0 == self.key)
            .and_then(|remedy| remedy.1.parse().ok())
            .unwrap_or(1);
        let most = (roomy.span.max(roomy.max_live).max(least) + 2).min(capacity);
        let steps = target.files[file].occupancy.iter().flat_map(|step| [step.0, step.0 + 1]);
        let all = [least, most, roomy.max_live, roomy.span].into_iter().chain(steps);
        Ok(all.filter(|budget| (least..=most).contains(budget)).collect())
    }

    /// `None` if the budget is refused.
    pub fn measure(&self, settings: &Settings, budget: u32) -> Option<Measure> {
        let compiled = self.compile(settings, budget).ok()?;
        let (stats, has_code) = (compiled.stats(), compiled.program().is_some());
        Some(Measure {
            spilled_values: compiled.spilled().len() as u64,
            stores_and_reloads: has_code.then_some((stats.stores + stats.reloads).into()),
            cycles: (has_code && !stats.cut_off).then_some(stats.cycles),
            waves: stats.waves.map(u64::from),
            right: compiled.verdict() == Verdict::Ok,
        })
    }

    fn compile(&self, settings: &Settings, budget: u32) -> Result<Compiled> {
        let request = Request { allocated: None, ..self.request.clone() };
        Ok(compile_fitting(self.source, &settings.clone().with(self.key, budget), &request)?.0)
    }
}
