//! Turns what a lookup in vCenter gives into the findings of `capwasm check`.

use crate::client::{self, Name, NameProblem, Ref, VCenter};
use crate::zone::Placement;
use capwasm_sdk::{Checklist, prelude::*};

/// Fields are given as a machine has them. One that a zone overrides is put down to the zone or its failure domain.
pub struct Checker<'a> {
    pub list: &'a mut Checklist,
    pub vcenter: &'a VCenter,
    pub placement: Option<&'a Placement>,
    pub datacenter: Name<'a>,
}

impl Checker<'_> {
    fn at<T>(&mut self, field: &str, note: impl FnOnce(&mut Checklist, &str) -> T) -> T {
        match self.placement {
            Some(placement) => placement.at_origin(self.list, field, note),
            None => note(self.list, field),
        }
    }

    /// A failure is a mistake in the field that its message starts with, or else in `field`.
    pub fn attempt<T>(&mut self, field: &str, result: Result<T>) -> Result<Option<T>> {
        let Err(stop) = result else { return result.map(Some) };
        let named =
            stop.message.split_once(": ").filter(|(start, _)| start.starts_with("spec.") && !start.contains(' '));
        let (field, message) = named.unwrap_or((field, &stop.message));
        self.at(field, |list, field| list.attempt(field, Err(Stop { message: message.to_owned(), ..stop.clone() })))
    }

    /// Like [`Checker::attempt`], with the names that exist if the given one does not. An outage ends the check.
    pub fn found<T>(&mut self, name: Name, result: client::Result<T>) -> Result<Option<T>> {
        match (&result, name.value) {
            (Err(client::Error::Unresolved(unresolved)), Some(given))
                if unresolved.problem != NameProblem::Ambiguous =>
            {
                let (what, choices) = self.vcenter.choices(&unresolved.problem, self.datacenter, given)?;
                self.at(name.field, |list, field| list.unknown(field, what, given, choices));
                Ok(None)
            }
            (Err(client::Error::NoAnswer(stop) | client::Error::NotSent(stop)), _) => Err(stop.clone()),
            _ => self.attempt(name.field, result.map_err(Stop::from)),
        }
    }

    /// Notes the privileges that the account has on none of the objects. `place` completes "on ...".
    pub fn privileges(&mut self, field: &str, place: &str, objects: &[&Ref], needed: &[&str]) -> Result<()> {
        let lacking = objects.iter().try_fold(needed.to_vec(), |lacking, object| {
            if lacking.is_empty() { Ok(lacking) } else { self.vcenter.lacking(object, &lacking) }
        });
        match lacking {
            Ok(lacking) if lacking.is_empty() => {}
            Ok(lacking) => {
                let message = format!("the account lacks {} on {place}", lacking.join(", "));
                self.at(field, |list, field| list.mistake(field, message));
            }
            Err(client::Error::Fault(fault)) => self.at(field, |list, field| list.unchecked(field, fault.message)),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}
