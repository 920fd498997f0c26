//! Acting as another account, and inside a project.

use super::records::{Account, Domain, Project, User};
use super::{Client, Command, Keys, Result, the_only};
use capwasm_sdk::{Stop, cache, log};
use serde::{Deserialize, Serialize};

const REMEMBERED_SECONDS: u32 = 300;

/// Whom resources belong to.
pub struct Tenant<'a> {
    pub account: Option<&'a str>,
    pub domain: &'a str,
    pub project: Option<&'a str>,
}

/// The account whose keys sign the requests.
#[derive(Serialize, Deserialize)]
pub struct Caller {
    pub name: String,
    pub domain_id: String,
    pub is_admin: bool,
}

impl Caller {
    pub fn is(&self, domain_id: &str, account: &str) -> bool {
        self.domain_id == domain_id && self.name.eq_ignore_ascii_case(account)
    }
}

#[derive(Serialize, Deserialize)]
struct Resolved {
    keys: Option<Keys>,
    project_id: Option<String>,
}

impl Client {
    pub fn acting_for(mut self, tenant: &Tenant) -> Result<Self, Stop> {
        if tenant.account.or(tenant.project).is_none() {
            return Ok(self);
        }
        let Keys { apikey, secretkey } = &self.own_keys;
        let (account, project) = (tenant.account.unwrap_or_default(), tenant.project.unwrap_or_default());
        let entry = cache::key(&["tenant", &self.url, apikey, secretkey, account, tenant.domain, project]);
        let resolved = match cache::get(&entry).and_then(|text| serde_json::from_str(&text).ok()) {
            Some(resolved) => resolved,
            None => {
                let resolved = self.resolve(tenant)?;
                cache::set(&entry, &serde_json::json!(resolved).to_string(), REMEMBERED_SECONDS);
                resolved
            }
        };
        self.borrowed = resolved.keys.inspect(mask).map(|keys| (keys, entry));
        self.project_id = resolved.project_id;
        Ok(self)
    }

    /// `None` in a project, which owns the resources in the account's place, and where the role may not ask.
    pub fn caller(&self) -> Result<Option<Caller>> {
        if self.project_id.is_some() {
            return Ok(None);
        }
        let Keys { apikey, secretkey } = self.keys();
        let entry = format!("public/{}", cache::key(&["caller", &self.url, apikey, secretkey]));
        if let Some(caller) = cache::get(&entry).and_then(|text| serde_json::from_str(&text).ok()) {
            return Ok(caller);
        }
        let mut accounts: Vec<Account> = match self.list(Command::new("listAccounts")) {
            Err(error) if error.is_forbidden() => Vec::new(),
            accounts => accounts?,
        };
        let caller = accounts.pop().filter(|_| accounts.is_empty()).map(|account| Caller {
            is_admin: account.accounttype != 0,
            name: account.name,
            domain_id: account.domainid,
        });
        cache::set(&entry, &serde_json::json!(caller).to_string(), REMEMBERED_SECONDS);
        Ok(caller)
    }

    /// Whether these keys are that account's, or those of an administrator above it.
    pub fn sees_account(&self, domain_id: &str, name: &str) -> Result<bool> {
        let accounts: Vec<Account> = self.named(Command::new("listAccounts").with("listall", true), "name", name)?;
        Ok(accounts.iter().any(|account| account.domainid == domain_id))
    }

    /// Whether the server has that command, and the role allows it. The whole list would take megabytes.
    pub fn may_send(&self, name: &str) -> Result<bool> {
        let entry = format!("public/{}", cache::key(&["may send", &self.scope(), name]));
        if let Some(known) = cache::get(&entry) {
            return Ok(known == "true");
        }
        let command = Command::new("listApis").with("name", name);
        let is_allowed = match self.try_send(&command)? {
            Ok(_) => true,
            Err(error) if error.is_unlisted_command() => false,
            Err(error) => return Err(self.refusal(&command, error)),
        };
        cache::set(&entry, &is_allowed.to_string(), REMEMBERED_SECONDS);
        Ok(is_allowed)
    }

    fn resolve(&self, tenant: &Tenant) -> Result<Resolved, Stop> {
        let account = tenant.account.map(|name| self.account(name, tenant.domain)).transpose()?;
        Ok(Resolved {
            keys: account.as_ref().map(|account| self.keys_of(account)).transpose()?,
            project_id: tenant.project.map(|name| self.project_id(name, account.as_ref())).transpose()?,
        })
    }

    fn account(&self, name: &str, domain: &str) -> Result<Account, Stop> {
        let parts = domain_path(domain);
        let (path, level) = (parts.join("/"), parts.len() - 1);
        let command = Command::new("listDomains").with("listall", true).with("level", level).with("name", parts[level]);
        let domain = self.list::<Domain>(command)?.into_iter().find(|domain| domain.path.eq_ignore_ascii_case(&path));
        let domain = domain
            .ok_or_else(|| Stop::transient("DomainNotFound", format!("domain not found for domain path {path}")))?;
        let accounts = self.named(Command::new("listAccounts").with("domainid", domain.id), "name", name)?;
        the_only("account", name, accounts)?.ok_or_else(|| {
            Stop::transient("AccountNotFound", format!("could not find account {name} in domain {path}"))
        })
    }

    fn keys_of(&self, account: &Account) -> Result<Keys, Stop> {
        let command = Command::new("listUsers").with("listall", true);
        let users: Vec<User> = self.list(command.with("account", &account.name).with("domainid", &account.domainid))?;
        let mut problem = Stop::transient("NoUserKeys", format!("no user of account {} has API keys", account.name));
        for user in users.iter().filter(|user| !matches!(user.state.as_str(), "disabled" | "locked")) {
            match self.send(&Command::new("getUserKeys").with("id", &user.id)) {
                Ok(reply) => {
                    let keys: Keys = reply.field("userkeys").unwrap_or_default();
                    if !keys.apikey.is_empty() && !keys.secretkey.is_empty() {
                        mask(&keys);
                        return Ok(keys);
                    }
                }
                Err(error) if error.is_refusal() => problem = error.into(),
                Err(error) => return Err(error.into()),
            }
        }
        Err(problem)
    }

    fn project_id(&self, name: &str, account: Option<&Account>) -> Result<String, Stop> {
        let command = Command::new("listProjects")
            .with("listall", true)
            .maybe("account", account.map(|account| &account.name))
            .maybe("domainid", account.map(|account| &account.domainid));
        let project = the_only::<Project>("project", name, self.named(command, "name", name)?)?;
        Ok(project.ok_or_else(|| Stop::transient("ProjectNotFound", format!("could not find project {name}")))?.id)
    }
}

fn mask(keys: &Keys) {
    log::mask(&keys.apikey);
    log::mask(&keys.secretkey);
}

fn domain_path(domain: &str) -> Vec<&str> {
    let mut parts = domain.split('/').filter(|part| !part.is_empty()).peekable();
    parts.next_if(|first| first.eq_ignore_ascii_case("ROOT"));
    ["ROOT"].into_iter().chain(parts).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_domain_path_starts_with_root_exactly_once() {
        for (given, full) in [("", "ROOT"), ("root", "ROOT"), ("a/b", "ROOT/a/b"), ("/Root/root/", "ROOT/root")] {
            assert_eq!(super::domain_path(given).join("/"), full);
        }
    }
}
