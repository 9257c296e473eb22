//! The worker's side of the Compare panel.

use regscope_core::compare::Contrast;
use regscope_core::compare::sweep::Sweep;
use regscope_core::{Request, Result, Settings};
use serde::{Deserialize, Serialize};

use crate::worker::{Answer, Job};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CompareTask {
    /// Set these settings against the job's.
    Code { kept: Settings, ignore_names: bool },
    /// Measure each configuration at a budget; without one, choose the budgets.
    Sweep { configurations: Vec<Settings>, key: String, budget: Option<u32> },
}

impl CompareTask {
    pub fn answer(&self, Job { source, settings, .. }: &Job, request: &Request) -> Result<Answer> {
        Ok(match self {
            Self::Code { kept, ignore_names } => {
                Answer::Contrast(Contrast::new(source, [kept, settings], request, *ignore_names))
            }
            Self::Sweep { configurations, key, budget } => {
                let sweep = Sweep { source, request, key };
                match *budget {
                    None => Answer::Budgets(sweep.budgets(configurations)?),
                    Some(budget) => Answer::Measures(
                        configurations.iter().map(|one| sweep.measure(one, budget)).collect(),
                    ),
                }
            }
        })
    }
}
