use crate::Resource;
use crate::descriptor::inquiry::{Listed, MarkedResource};
use std::fmt::Display;

/// Collects what [`Reconcile::list_marked`](crate::Reconcile::list_marked) finds. The host works out which of it no
/// object holds.
#[derive(Debug, Default)]
pub struct Inventory(pub(crate) Listed);

impl Inventory {
    /// Notes a resource, such as a "VM", whose [`Mark`](crate::Mark) names an object of the kind `Holder`.
    ///
    /// `unique_id` is what the holder of this very resource has in its [unique ID](crate::Kind::unique_id), or else in
    /// `spec.providerID`. Leave it out if the holder keeps neither, or if it may hold several such resources.
    pub fn add<Holder: Resource>(
        &mut self,
        kind: &str,
        id: impl Display,
        name: &str,
        mark: &str,
        unique_id: Option<String>,
    ) {
        let (kind, name, mark) = (kind.to_owned(), name.to_owned(), mark.to_owned());
        let holder = Holder::group_kind();
        self.0.marked.push(MarkedResource { kind, id: id.to_string(), name, mark, holder, unique_id });
    }

    /// Notes a part of the infrastructure that could not be listed, and why.
    pub fn unchecked(&mut self, why: impl Display) {
        self.0.unchecked.push(why.to_string());
    }
}
