//! How a call to vCenter fails, and what a user is told of that.

use super::names::{Name, ObjectType};
use super::xml::{Element, Ref};
use capwasm_sdk::{RequestError, Stop, http};
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// vCenter refused the call, so it had no effect.
    Fault(Fault),
    /// The REST interface refused the call, so it had no effect.
    Refused(Stop),
    /// No answer came from vCenter. The call may have had its effect.
    NoAnswer(Stop),
    /// The call never left the host.
    NotSent(Stop),
    /// What had to come first failed, such as the login. A fault in here says nothing about the call's own object.
    Session(Box<Error>),
    Unresolved(Unresolved),
    Other(Stop),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// The object that it is about, if it names one.
    object: Option<Ref>,
}

/// The faults that some caller tells apart, under vCenter's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    DuplicateName,
    InvalidLogin,
    InvalidPowerState,
    ManagedObjectNotFound,
    NoPermission,
    NotAuthenticated,
    Other,
}

/// vCenter answered, and a name stands for no object or for several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unresolved {
    pub problem: NameProblem,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NameProblem {
    NotFound(ObjectType),
    StoragePolicyNotFound,
    LibraryNotFound,
    /// With the ID of the library.
    LibraryItemNotFound(String),
    Ambiguous,
}

pub(super) fn unexpected(what: &str) -> Stop {
    Stop::transient("UnexpectedReply", format!("vCenter's reply lacks {what}"))
}

impl FaultKind {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "DuplicateName" => Self::DuplicateName,
            "InvalidLogin" => Self::InvalidLogin,
            "InvalidPowerState" => Self::InvalidPowerState,
            "ManagedObjectNotFound" => Self::ManagedObjectNotFound,
            "NoPermission" => Self::NoPermission,
            "NotAuthenticated" => Self::NotAuthenticated,
            _ => Self::Other,
        }
    }
}

impl Fault {
    pub(super) fn new(detail: Option<&Element>, text: &str) -> Self {
        let name = detail.map_or("Fault", |detail| match detail.type_name() {
            "" => detail.name.strip_suffix("Fault").unwrap_or(&detail.name),
            name => name,
        });
        let mut message = if text.is_empty() { name.to_owned() } else { format!("{name}: {text}") };
        if let Some(privilege) = detail.map(|detail| detail.text_at("privilegeId")).filter(|id| !id.is_empty()) {
            message += &format!(" (privilege {privilege})");
        }
        Self { kind: FaultKind::named(name), message, object: detail.and_then(|detail| detail.get("obj")?.to_ref()) }
    }

    /// A read that follows links can also fail because some other object has gone.
    pub(super) fn says_gone(&self, object: &Ref) -> bool {
        self.kind == FaultKind::ManagedObjectNotFound && self.object.as_ref().is_none_or(|named| named == object)
    }

    /// Reads the form that faults take inside tasks and property reads.
    pub(super) fn localized(wrapper: &Element) -> Self {
        Self::new(wrapper.get("fault"), wrapper.text_at("localizedMessage"))
    }

    pub(super) fn during(self, doing: &str) -> Self {
        Self { message: format!("{doing}: {}", self.message), ..self }
    }
}

impl Error {
    pub(super) fn unresolved(problem: NameProblem, message: String) -> Self {
        Self::Unresolved(Unresolved { problem, message })
    }

    pub(super) fn in_session(self) -> Self {
        Self::Session(Box::new(self))
    }

    /// The fault with which vCenter refused this very call.
    pub fn fault_kind(&self) -> Option<FaultKind> {
        if let Self::Fault(fault) = self { Some(fault.kind) } else { None }
    }

    pub(super) fn is_no_such(&self, object_type: ObjectType) -> bool {
        matches!(self, Self::Unresolved(unresolved) if unresolved.problem == NameProblem::NotFound(object_type))
    }

    /// Whether this is the name that stood for no object, or for several.
    pub fn is_about(&self, name: Name) -> bool {
        matches!(self, Self::Unresolved(unresolved) if unresolved.message.starts_with(&format!("{}: ", name.field)))
    }

    /// Whether the account lacks a privilege, for the call or for its login.
    pub fn is_forbidden(&self) -> bool {
        match self {
            Self::Session(cause) => cause.is_forbidden(),
            Self::Refused(stop) => stop.reason == "NoPermission",
            other => other.fault_kind() == Some(FaultKind::NoPermission),
        }
    }
}

impl RequestError for Error {
    fn had_no_effect(&self) -> bool {
        matches!(self, Self::Fault(_) | Self::Refused(_) | Self::NotSent(_) | Self::Session(_))
    }
}

impl From<http::Error> for Error {
    fn from(error: http::Error) -> Self {
        if error.had_no_effect() { Self::NotSent(error.into()) } else { Self::NoAnswer(error.into()) }
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::Other(stop)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Fault(Fault { kind: FaultKind::NoPermission, message, .. }) => {
                Stop::transient("NoPermission", message)
            }
            Error::Fault(fault) => Stop::transient("NotProvisioned", fault.message),
            Error::Session(cause) => (*cause).into(),
            Error::Unresolved(Unresolved { problem, message }) => match problem {
                NameProblem::NotFound(object_type) => Stop::transient(&format!("{object_type:?}NotFound"), message),
                NameProblem::StoragePolicyNotFound => Stop::transient("StoragePolicyNotFound", message),
                NameProblem::LibraryNotFound => Stop::transient("ContentLibraryNotFound", message),
                NameProblem::LibraryItemNotFound(_) => Stop::transient("LibraryItemNotFound", message),
                NameProblem::Ambiguous => Stop::transient("AmbiguousName", message),
            },
            Error::Refused(stop) | Error::NoAnswer(stop) | Error::NotSent(stop) | Error::Other(stop) => stop,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_task_does_not_mean_that_its_vm_is_gone() {
        let (vm, task) = (Ref::new("VirtualMachine", "vm-1"), Ref::new("Task", "task-1"));
        let about = |object| Fault::new(Some(&Element::new("ManagedObjectNotFoundFault").reference("obj", object)), "");
        assert!(about(&vm).says_gone(&vm));
        assert!(!about(&task).says_gone(&vm));
    }

    #[test]
    fn a_fault_of_the_login_is_not_the_calls_own_but_keeps_its_reason() {
        let error = Error::Fault(Fault::new(Some(&Element::new("NoPermissionFault")), "")).in_session();
        assert_eq!((error.fault_kind(), error.is_forbidden()), (None, true));
        assert_eq!(Stop::from(error).reason, "NoPermission");
    }
}
