//! Questions and refusals in words.

use regscope_backend::alloc::{Act, Illegal, Occasion};
use regscope_ir::error::counted;

use super::names::Names;

impl Names {
    pub fn prompt(&self, occasion: Occasion) -> String {
        match occasion {
            Occasion::Coalescing => "Coalesce the ends of a copy.".to_owned(),
            Occasion::Reducing => "Take the graph apart, one move at a time.".to_owned(),
            Occasion::Picking => "Pick the next node to colour.".to_owned(),
            Occasion::Placing(node) => format!("Give {} a register, or spill.", self.label(node)),
        }
    }

    pub fn refusal(&self, act: Act, illegal: Illegal) -> String {
        let name = self.label(act.node());
        let other = match act {
            Act::Coalesce(_, other) => self.party_label(other),
            Act::Color(_, reg) => self.register(reg).to_owned(),
            _ => String::new(),
        };
        match illegal {
            Illegal::Significant { degree, colors } => {
                format!("{name} has {}, which is not fewer than {colors}", counted(degree, "neighbour"))
            }
            Illegal::Insignificant { degree, colors } => {
                format!(
                    "{name} has {}, fewer than {colors}, so it is sure of a colour",
                    counted(degree, "neighbour")
                )
            }
            Illegal::MoveRelated(party) => {
                format!(
                    "a copy joins {name} and {}, so coalesce them or freeze it first",
                    self.party_label(party)
                )
            }
            Illegal::NoCopies => format!("{name} has no copy to give up"),
            Illegal::First(first) => self.preference(first),
            Illegal::Temporary => {
                format!("{name} is a temporary of spill code, and spilling it would free nothing")
            }
            Illegal::Interfere => format!("{name} and {other} interfere"),
            Illegal::Briggs { significant, colors } => format!(
                "together {name} and {other} would have {} of significant degree, and Briggs's test allows fewer than {colors}",
                counted(significant, "neighbour")
            ),
            Illegal::George { neighbor } => format!(
                "{} is of significant degree and a neighbour of only one of {name} and {other}, which fails George's test",
                self.label(neighbor)
            ),
            Illegal::GeorgeNamed => format!(
                "a named register is a neighbour of only one of {name} and {other}, which fails George's test"
            ),
            Illegal::Held { by } => format!("{} has {other} and conflicts with {name}", self.label(by)),
            Illegal::Barred if matches!(act, Act::Color(_, reg) if !self.is_in_budget(reg)) => {
                format!("{other} is outside the budget")
            }
            Illegal::Barred => {
                format!("{other} is kept from {name} by a named register, a call, its class or its alignment")
            }
            Illegal::NeededSooner => {
                format!("the register of {name} is needed again too soon to be of use")
            }
            Illegal::NeededNow => format!("this instruction needs {name} in a register"),
            Illegal::NoHelp => format!("spilling {name} would free no register that can be used here"),
            Illegal::Outranked { by, score, own } => {
                format!("{} comes first, with a score of {score} against {own} for {name}", self.label(by))
            }
        }
    }

    fn preference(&self, first: Act) -> String {
        let name = self.label(first.node());
        match first {
            Act::Coalesce(_, other) => {
                format!("{name} can still be coalesced with {}", self.party_label(other))
            }
            Act::Freeze(_) => format!("the copies of {name} can still be frozen, which costs less"),
            Act::Color(_, reg) => {
                format!("{} is free for {name}, so nothing need be spilled", self.register(reg))
            }
            Act::Pick(_) => format!("{name} is a tuple or a temporary of spill code, and those come first"),
            _ => format!("{name} can still be simplified"),
        }
    }

    /// Why an act is not even among those to choose from.
    pub fn not_offered(&self, act: Act, occasion: Occasion) -> String {
        let name = self.label(act.node());
        match (occasion, act) {
            (Occasion::Placing(node), Act::Color(own, _)) if own == node => {
                self.refusal(act, Illegal::Barred)
            }
            (Occasion::Placing(node), _) => format!("it is time to place {}", self.label(node)),
            (Occasion::Picking, Act::Pick(_)) => format!("{name} has had its turn"),
            (Occasion::Picking, _) => "it is time to pick the next node".to_owned(),
            (_, Act::Coalesce(_, other)) => {
                format!("no undecided copy joins {name} and {}", self.party_label(other))
            }
            (Occasion::Coalescing, _) => "copies are coalesced first".to_owned(),
            (Occasion::Reducing, Act::Pick(_) | Act::Color(..)) => {
                "colours come once the graph is empty".to_owned()
            }
            (Occasion::Reducing, _) => format!("{name} has left the graph"),
        }
    }
}
