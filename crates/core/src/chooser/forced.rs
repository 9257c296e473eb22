//! The `force-…` settings: an order, spill victims and colours that the user wants to see.

use cranelift_entity::EntityRef;
use regscope_backend::alloc::{Act, Allocation, Decision, Location, Occasion, Party};
use regscope_ir::decision::NodeId;
use regscope_ir::error::suggest;
use regscope_ir::settings::Options;
use regscope_ir::{Error, Reg, Result, Var};
use rustc_hash::FxHashMap;

use super::names::Names;

const ORDER: &str = "force-order";
const SPILL: &str = "force-spill";
const COLOR: &str = "force-color";

#[derive(Debug)]
pub struct Forced {
    order: Vec<String>,
    spills: Vec<String>,
    colors: Vec<(String, Reg)>,
    /// By key and name, what last stood in its way. `None` once it has been granted.
    obstacles: FxHashMap<(&'static str, String), Option<String>>,
}

fn refusal(key: &str, reason: String) -> Error {
    Error::new(format!("`{key}` cannot be followed: {reason}")).remedied_by(key, "none")
}

fn node_named(names: &Names, name: &str) -> Option<NodeId> {
    if let Ok(Party::Node(node)) = names.party_named(name) { Some(node) } else { None }
}

impl Forced {
    /// The words of `force-order`, `force-spill` and `force-color`, where the allocator takes them.
    pub fn given(options: &Options) -> [&[String]; 3] {
        let applies = options.applies();
        [
            (applies.force_order, &options.force_order),
            (applies.force_spill, &options.force_spill),
            (applies.force_color, &options.force_color),
        ]
        .map(|(applies, words)| if applies { &words.0[..] } else { &[] })
    }

    pub fn new(options: &Options, names: &Names) -> Result<Forced> {
        let known = |key: &str, name: &str| {
            let variables = || names.variables.iter().flatten().map(String::as_str);
            match variables().any(|known| known == name) {
                true => Ok(name.to_owned()),
                false => {
                    Err(refusal(key, format!("there is no value `{name}`{}", suggest(name, variables()))))
                }
            }
        };
        let color = |word: &String| {
            let parts = word.split_once(':');
            let (name, reg) =
                parts.ok_or_else(|| refusal(COLOR, format!("write `{word}` as NAME:REGISTER")))?;
            Ok((known(COLOR, name)?, names.register_named(reg).map_err(|reason| refusal(COLOR, reason))?))
        };
        let [order, spills, colors] = Forced::given(options).map(<[String]>::iter);
        Ok(Forced {
            order: order.map(|name| known(ORDER, name)).collect::<Result<_>>()?,
            spills: spills.map(|name| known(SPILL, name)).collect::<Result<_>>()?,
            colors: colors.map(color).collect::<Result<_>>()?,
            obstacles: FxHashMap::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty() && self.spills.is_empty() && self.colors.is_empty()
    }

    pub fn choose(&mut self, decision: &Decision, names: &Names) -> Result<Option<Act>> {
        let spill = self.spill(decision, names);
        Ok(match decision.occasion {
            Occasion::Placing(node) => spill.or_else(|| self.color(node, decision, names)),
            // After spill code the graph is another one.
            Occasion::Reducing | Occasion::Picking if names.round == 1 && spill.is_none() => {
                self.next_in_order(decision, names)?
            }
            _ => spill,
        })
    }

    /// What takes the first node of the order that is left out of the graph, or leads to that.
    fn next_in_order(&self, decision: &Decision, names: &Names) -> Result<Option<Act>> {
        let is_left = |&node: &NodeId| decision.candidates.iter().any(|offer| offer.0.node() == node);
        let Some(node) = self.order.iter().filter_map(|name| node_named(names, name)).find(is_left) else {
            return Ok(None);
        };
        if decision.occasion == Occasion::Picking {
            return Ok(Some(Act::Pick(node)));
        }
        let simplify = Act::Simplify(node);
        let Some(Some(illegal)) = decision.illegal(simplify) else { return Ok(Some(simplify)) };
        let first = |is_wanted: &dyn Fn(&Act) -> bool| decision.legal().find(is_wanted);
        let way = first(&|act| matches!(act, Act::Coalesce(..)))
            .or_else(|| first(&|act| act.node() == node))
            .or_else(|| first(&|act| matches!(act, Act::Freeze(_))));
        way.map(Some).ok_or_else(|| refusal(ORDER, names.refusal(simplify, illegal)))
    }

    fn spill(&mut self, decision: &Decision, names: &Names) -> Option<Act> {
        decision.legal().find(|act| matches!(act, Act::Spill(_)))?;
        for name in &self.spills {
            let Some(act) = node_named(names, name).map(Act::Spill) else { continue };
            let obstacle = match decision.illegal(act) {
                Some(None) => {
                    self.obstacles.insert((SPILL, name.clone()), None);
                    return Some(act);
                }
                Some(Some(illegal)) => names.refusal(act, illegal),
                None => format!("{name} is not among the candidates when something must be spilled"),
            };
            self.obstacles.entry((SPILL, name.clone())).or_insert(Some(obstacle));
        }
        None
    }

    /// The node's own forced register; or else a register that no rival is forced to have.
    fn color(&mut self, node: NodeId, decision: &Decision, names: &Names) -> Option<Act> {
        let forced =
            || self.colors.iter().filter_map(|(name, reg)| Some((name, node_named(names, name)?, *reg)));
        if let Some((first, _, reg)) = forced().find(|entry| entry.1 == node) {
            let act = Act::Color(node, reg);
            let obstacle = match decision.illegal(act) {
                Some(illegal) => illegal.map(|illegal| names.refusal(act, illegal)),
                None => Some(names.not_offered(act, decision.occasion)),
            };
            for (name, ..) in forced().filter(|entry| entry.1 == node) {
                let own = obstacle.clone().unwrap_or_else(|| format!("{name} is coalesced with {first}"));
                self.obstacles.insert((COLOR, name.clone()), Some(own));
            }
            return obstacle.is_none().then_some(act);
        }
        let spoken_for: Vec<Act> = forced()
            .filter(|entry| decision.rivals.contains(&entry.1))
            .map(|entry| Act::Color(node, entry.2))
            .collect();
        let mut free = decision.legal().filter(|act| matches!(act, Act::Color(..)));
        decision
            .legal()
            .any(|act| spoken_for.contains(&act))
            .then(|| free.find(|act| !spoken_for.contains(act)))?
    }

    pub fn check(&self, names: &Names, allocations: &[Allocation]) -> Result<()> {
        for name in &self.spills {
            let never = Some(format!("nothing has to be spilled while {name} is there to choose"));
            if let Some(obstacle) = self.obstacles.get(&(SPILL, name.clone())).unwrap_or(&never) {
                return Err(refusal(SPILL, obstacle.clone()));
            }
        }
        for (name, reg) in &self.colors {
            let home = |(variables, allocation): (&Vec<String>, &Allocation)| {
                let var = Var::new(variables.iter().position(|known| known == name)?);
                Some(allocation.locations[var].first()?.location)
            };
            for home in names.variables.iter().zip(allocations).filter_map(home) {
                let obstacle = self.obstacles.get(&(COLOR, name.clone())).cloned().flatten();
                let reason = match home {
                    Location::Register(own) if own == *reg => continue,
                    Location::Register(own) => obstacle.unwrap_or_else(|| {
                        format!("a copy or a tuple ties {name} to {}", names.register(own))
                    }),
                    _ => format!("{name} is spilled"),
                };
                return Err(refusal(COLOR, reason));
            }
        }
        Ok(())
    }
}
