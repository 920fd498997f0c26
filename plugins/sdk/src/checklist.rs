use crate::descriptor::inquiry::{Checked, Remark, Subject};
use crate::{Cause, Object, Resource, Result, Violation};
use std::fmt::Display;

/// Collects what [`Reconcile::check`](crate::Reconcile::check) finds, so that one run names every mistake.
///
/// A field is given by its path from the object's root, such as `spec.disks[0].datastore`. For a machine that stands in
/// for a template, the host turns that into the template's path.
#[derive(Debug, Default)]
pub struct Checklist {
    pub(crate) found: Checked,
    about: Option<Subject>,
}

impl Checklist {
    /// Notes a field that would keep the object from working.
    pub fn mistake(&mut self, field: impl Display, message: impl Display) {
        self.found.mistakes.push(self.remark(field, message));
    }

    /// Notes that the service has no `what`, such as "datastore", of the given name. The host suggests the nearest of
    /// `choices`.
    pub fn unknown(&mut self, field: impl Display, what: &str, given: &str, choices: impl IntoIterator<Item: Display>) {
        let remark = self.remark(field, format_args!("there is no {what} {given:?}"));
        let choices = choices.into_iter().map(|choice| choice.to_string()).collect();
        self.found.mistakes.push(Remark { given: given.to_owned(), choices, ..remark });
    }

    /// Whether the name is among those that the service has. If not, it is [`Checklist::unknown`].
    pub fn among(
        &mut self,
        field: impl Display,
        what: &str,
        given: &str,
        all: impl IntoIterator<Item: Display>,
    ) -> bool {
        let all = Vec::from_iter(all.into_iter().map(|name| name.to_string()));
        let is_known = all.iter().any(|name| name == given);
        if !is_known {
            self.unknown(field, what, given, all);
        }
        is_known
    }

    /// Notes a field that could not be looked up, and why. The user sees that as a finding too.
    pub fn unchecked(&mut self, field: impl Display, why: impl Display) {
        self.found.unchecked.push(self.remark(field, why));
    }

    /// For a step without which nothing more can be checked, such as logging in. Its error is put down to `field`.
    pub fn needs<T>(&mut self, field: impl Display, result: Result<T>) -> Result<T> {
        result.inspect_err(|_| self.found.stopped_at = Some(self.remark(field, "")))
    }

    /// For a step that the rest can do without: its error is a mistake in `field`, and gives `None`. Only rejected
    /// credentials end the check, since trying them again could lock the account.
    pub fn attempt<T>(&mut self, field: impl Display, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(stop) if stop.cause != Cause::CredentialsRejected => {
                let named = format!("{field}: ");
                self.mistake(field, stop.message.strip_prefix(&named).unwrap_or(&stop.message));
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    /// Puts what `check` notes down to another object, such as the cluster or a failure domain.
    pub fn about<K: Resource, T>(&mut self, object: &Object<K>, check: impl FnOnce(&mut Self) -> T) -> T {
        let (namespace, name) = (object.namespace().to_owned(), object.name().to_owned());
        let outer = self.about.replace(Subject { kind: K::group_kind(), namespace, name });
        let result = check(self);
        self.about = outer;
        result
    }

    fn remark(&self, field: impl Display, message: impl Display) -> Remark {
        Remark {
            object: self.about.clone(),
            field: field.to_string(),
            message: message.to_string(),
            ..Remark::default()
        }
    }
}

impl Extend<Violation> for Checklist {
    fn extend<T: IntoIterator<Item = Violation>>(&mut self, violations: T) {
        violations.into_iter().for_each(|violation| self.mistake(violation.field, violation.message));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stop;

    #[test]
    fn a_failed_step_is_noted_and_only_rejected_credentials_end_the_check() {
        let mut list = Checklist::default();
        assert_eq!(list.attempt::<()>("spec.a", Err(Stop::invalid_spec("spec.a", "is odd"))), Ok(None));
        assert!(list.attempt::<()>("spec.b", Err(Stop::credentials_rejected("no"))).is_err());
        assert!(list.among("spec.c", "zone", "x", ["x"]) && !list.among("spec.d", "zone", "y", ["x"]));
        let found = Vec::from_iter(list.found.mistakes.iter().map(|one| format!("{}: {}", one.field, one.message)));
        assert_eq!(found, ["spec.a: is odd", "spec.d: there is no zone \"y\""]);
    }
}
