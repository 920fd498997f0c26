//! What the account may do.

use super::VCenter;
use super::error::{Result, unexpected};
use super::soap::method;
use super::xml::Ref;

impl VCenter {
    /// Those of the privileges that the account does not have on the object.
    pub fn lacking<'a>(&self, object: &Ref, privileges: &[&'a str]) -> Result<Vec<&'a str>> {
        let manager = self.content()?.authorization_manager.as_ref();
        let manager = manager.ok_or_else(|| unexpected("an authorization manager"))?;
        let session = self.session_key()?.ok_or_else(|| unexpected("the session"))?;
        let call = method("HasPrivilegeOnEntities", manager).reference("entity", object).field("sessionId", session);
        let reply = self.call(&call.fields("privId", privileges))?;
        let answers = reply.get("returnval").ok_or_else(|| unexpected("the account's privileges"))?;
        let is_granted = |id: &str| {
            answers.all("privAvailability").any(|one| one.text_at("privId") == id && one.text_at("isGranted") == "true")
        };
        Ok(privileges.iter().copied().filter(|id| !is_granted(id)).collect())
    }
}
