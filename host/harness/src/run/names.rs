//! Refuses names that the simulator does not have. A misspelt call would count 0, and a misspelt kind be an empty list.

use super::{Mode, Run};
use crate::scenario::Step;
use anyhow::{Result, bail, ensure};
use capwasm_contract::did_you_mean;

/// More would not be read.
const MAX_LISTED: usize = 30;

impl Run {
    pub(super) async fn check_names(&self, step: &Step) -> Result<()> {
        let (calls, resources, action) = match step {
            _ if self.mode != Mode::Clean => return Ok(()),
            Step::Expect(expect) if !expect.calls.is_empty() || !expect.resources.is_empty() => {
                (Vec::from_iter(expect.calls.keys().map(String::as_str)), Vec::from_iter(expect.resources.keys()), None)
            }
            Step::Action(action) => (Vec::new(), Vec::new(), Some(&action.0.name)),
            _ => return Ok(()),
        };
        let Some(simulator) = &self.world.network.simulator else {
            return calls.into_iter().try_for_each(check_request_name);
        };
        let names = simulator.names(&calls).await;
        for call in calls {
            require("call", call, &names.calls)?;
        }
        for reference in resources {
            require("resource kind", reference.split('/').next().unwrap_or_default(), &names.kinds)?;
        }
        action.map_or(Ok(()), |name| require("action", name, &names.actions))
    }
}

fn require(sort: &str, name: &str, known: &Option<Vec<String>>) -> Result<()> {
    let Some(known) = known.as_ref().filter(|known| known.iter().all(|one| one != name)) else { return Ok(()) };
    let mut advice = did_you_mean(name, known.iter().map(String::as_str));
    if advice.is_empty() && (1..=MAX_LISTED).contains(&known.len()) {
        advice = format!("; it has {}", known.join(", "));
    }
    bail!("the simulator has no {sort} {name:?}{advice}")
}

fn check_request_name(name: &str) -> Result<()> {
    let is_request = name.split_once(" /").is_some_and(|(method, _)| capwasm_grant::METHODS.contains(&method));
    ensure!(is_request, "with no simulator, a call is named as in \"GET /servers\", and not {name:?}");
    Ok(())
}
