//! The one session that all objects with the same server and credentials share.

use super::error::{Error, FaultKind, Result, Unresolved, unexpected};
use super::inventory::Inventory;
use super::properties::Query;
use super::soap::{Endpoint, Service, method};
use super::xml::{Element, Ref};
use capwasm_sdk::{Stop, cache, lock, log};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::cell::{Cell, OnceCell, RefCell};

/// vCenter says when a session has expired, so this only bounds how long an unused entry is kept.
const SESSION_SECONDS: u32 = 24 * 60 * 60;

/// How long a name that stood for nothing is not looked up again.
const UNRESOLVED_SECONDS: u32 = 15;

/// The answer to a lookup, as the cache holds it.
type Remembered<T> = std::result::Result<T, Unresolved>;

#[derive(Deserialize)]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

/// The objects through which a vCenter is used.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Content {
    pub root_folder: Ref,
    pub property_collector: Ref,
    pub search_index: Ref,
    pub crypto_manager: Option<Ref>,
    pub authorization_manager: Option<Ref>,
    pub storage_manager: Option<Ref>,
    session_manager: Ref,
    version: String,
    id: String,
}

/// The token of a SOAP or REST session.
pub(super) struct Session {
    key: String,
    token: RefCell<Option<String>>,
    is_new: Cell<bool>,
}

impl Session {
    fn new(key: String) -> Self {
        Self { key, token: RefCell::default(), is_new: Cell::new(false) }
    }

    pub fn token(&self) -> Option<String> {
        let mut token = self.token.borrow_mut();
        *token = token.take().or_else(|| cache::get(&self.key));
        token.clone()
    }

    /// Takes the session that another pass has opened meanwhile, or else opens one, under the account's lock.
    pub fn renew(&self, account: &str, log_in: impl FnOnce() -> Result<String>) -> Result<()> {
        let take_newer = || {
            let newer = cache::get(&self.key).filter(|cached| Some(cached) != self.token.borrow().as_ref());
            newer.map(|newer| self.token.replace(Some(newer))).is_some()
        };
        if self.is_new.get() {
            return Err(Stop::transient("SessionRefused", "vCenter refuses the session that it just opened").into());
        }
        if take_newer() {
            return Ok(());
        }
        lock::acquire(account)?;
        if !take_newer() {
            let token = log_in()?;
            cache::set(&self.key, &token, SESSION_SECONDS);
            self.token.replace(Some(token));
            self.is_new.set(true);
        }
        Ok(())
    }
}

/// A vCenter, for the length of one pass. It logs in only when a call needs that.
pub struct VCenter {
    pub(super) endpoint: Endpoint,
    pub(super) credentials: Credentials,
    /// Stands for the server and the credentials.
    pub(super) key: String,
    session: Session,
    pub(super) rest_session: Session,
    pub(super) answered: Cell<Option<bool>>,
    content: OnceCell<Content>,
    pub(super) inventory: OnceCell<Inventory>,
}

impl VCenter {
    pub fn new(endpoint: Endpoint, credentials: Credentials) -> Self {
        let key = cache::key(&[endpoint.url(), &credentials.username, &credentials.password]);
        Self {
            session: Session::new(format!("soap/{key}")),
            rest_session: Session::new(format!("rest/{key}")),
            endpoint,
            credentials,
            key,
            answered: Cell::new(None),
            content: OnceCell::new(),
            inventory: OnceCell::new(),
        }
    }

    pub fn url(&self) -> &str {
        self.endpoint.url()
    }

    /// Whether the last call reached vCenter with a session, or `None` if there was no call.
    pub fn answered(&self) -> Option<bool> {
        self.answered.get()
    }

    /// Makes sure that the session works, and returns the vCenter's version.
    pub fn check(&self) -> Result<String> {
        let content = self.refresh_content()?;
        let content = self.content.get_or_init(|| content);
        if self.session_key()?.is_none() {
            self.renew_session().inspect_err(|_| self.answered.set(Some(false)))?;
        }
        Ok(content.version.clone())
    }

    /// vCenter's name for the session, which is not its cookie. Unlike SessionIsActive, this needs no privilege.
    pub(super) fn session_key(&self) -> Result<Option<String>> {
        let query = Query::new(&self.content()?.session_manager).properties("SessionManager", &["currentSession"]);
        let managers = self.retrieve(&query)?;
        Ok(managers.iter().find_map(|manager| Some(manager.get("currentSession")?.text_at("key").to_owned())))
    }

    /// What tells this vCenter from all others, whatever its address. It needs no login.
    pub fn id(&self) -> Result<String> {
        Ok(self.content()?.id.clone())
    }

    /// The same, but asked anew: another vCenter may have taken over the address.
    pub fn current_id(&self) -> Result<String> {
        let content = self.refresh_content()?;
        self.answered.set(Some(true));
        Ok(content.id)
    }

    fn refresh_content(&self) -> Result<Content> {
        let content = self.read_content()?;
        cache::set(&self.lookup_key(&["content"]), &to_json(&Remembered::Ok(&content)), SESSION_SECONDS);
        Ok(content)
    }

    pub(super) fn content(&self) -> Result<&Content> {
        if let Some(content) = self.content.get() {
            return Ok(content);
        }
        let content = self.remember(&["content"], SESSION_SECONDS, || self.read_content())?;
        Ok(self.content.get_or_init(|| content))
    }

    /// Shares the answer to a lookup that holds no secret with the other passes of this session.
    pub(super) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        question: &[&str],
        seconds: u32,
        look_up: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let key = self.lookup_key(question);
        let known: Option<Remembered<T>> = cache::get(&key).and_then(|text| serde_json::from_str(&text).ok());
        if let Some(known) = known {
            return known.map_err(Error::Unresolved);
        }
        let answer = look_up();
        match &answer {
            Ok(found) => cache::set(&key, &to_json(&Remembered::Ok(found)), seconds),
            Err(Error::Unresolved(unresolved)) => {
                cache::set(&key, &to_json(&Remembered::<()>::Err(unresolved.clone())), UNRESOLVED_SECONDS);
            }
            Err(_) => {}
        }
        answer
    }

    pub(super) fn forget(&self, question: &[&str]) {
        cache::remove(&self.lookup_key(question));
    }

    pub(super) fn lookup_key(&self, question: &[&str]) -> String {
        format!("public/{}", cache::key(&[&[self.key.as_str()], question].concat()))
    }

    pub(super) fn call(&self, call: &Element) -> Result<Element> {
        self.call_service(Service::Vim, call)
    }

    /// Makes a call in the session. If that has expired, it is replaced and the call repeated, once.
    pub(super) fn call_service(&self, service: Service, call: &Element) -> Result<Element> {
        loop {
            self.answered.set(Some(false));
            if let Some(session) = self.session.token() {
                match self.endpoint.send(service, Some(&session), call) {
                    Ok(reply) if is_anonymous(&reply.response) => {}
                    Err(error) if error.fault_kind() == Some(FaultKind::NotAuthenticated) => {}
                    outcome => {
                        self.answered.set(Some(!matches!(outcome, Err(Error::NoAnswer(_) | Error::NotSent(_)))));
                        return outcome.map(|reply| reply.response);
                    }
                }
            }
            self.renew_session().map_err(Error::in_session)?;
        }
    }

    fn renew_session(&self) -> Result<()> {
        self.session.renew(&self.key, || self.log_in())
    }

    pub(super) fn rejection(&self) -> Stop {
        let message = format!("{} rejected the user name or password", self.url());
        Stop::credentials_rejected(message).doubting_password(&self.credentials.password)
    }

    fn log_in(&self) -> Result<String> {
        let Credentials { username, password } = &self.credentials;
        // Masking looks for exact text, and in a request the password is escaped.
        log::mask(&quick_xml::escape::escape(password));
        let login = method("Login", &self.content()?.session_manager).field("userName", username);
        match self.endpoint.send(Service::Vim, None, &login.field("password", password)) {
            Ok(reply) => reply.session.ok_or_else(|| unexpected("a session cookie").into()),
            Err(error) if error.fault_kind() == Some(FaultKind::InvalidLogin) => Err(self.rejection().into()),
            Err(error) => Err(error),
        }
    }

    fn read_content(&self) -> Result<Content> {
        self.answered.set(Some(false));
        let call = method("RetrieveServiceContent", &Ref::new("ServiceInstance", "ServiceInstance"));
        // Without a cookie, vCenter would start an anonymous session.
        let response = self.endpoint.send(Service::Vim, self.session.token().as_deref(), &call)?.response;
        let content = response.get("returnval").ok_or_else(|| unexpected("the service content"))?;
        if content.text_at("about.apiType") != "VirtualCenter" {
            return Err(Stop::permanent("NotAVCenter", format!("spec.server: {} is not a vCenter", self.url())).into());
        }
        let object = |name| content.get(name).and_then(Element::to_ref).ok_or_else(|| unexpected(name));
        Ok(Content {
            root_folder: object("rootFolder")?,
            property_collector: object("propertyCollector")?,
            search_index: object("searchIndex")?,
            crypto_manager: object("cryptoManager").ok(),
            authorization_manager: object("authorizationManager").ok(),
            storage_manager: object("storageResourceManager").ok(),
            session_manager: object("sessionManager")?,
            version: content.text_at("about.version").to_owned(),
            id: format!("vCenter {}", content.get("about.instanceUuid").ok_or_else(|| unexpected("its own ID"))?.text),
        })
    }
}

/// An entry that cannot be read back is only looked up again.
fn to_json<T: Serialize>(answer: &Remembered<T>) -> String {
    serde_json::to_string(answer).unwrap_or_default()
}

/// A property read reports an expired session property by property, inside a successful reply.
fn is_anonymous(response: &Element) -> bool {
    let objects = response.all("returnval").flat_map(|result| result.all("objects"));
    let mut faults =
        objects.flat_map(|object| object.all("missingSet")).filter_map(|missing| missing.get("fault.fault"));
    faults.any(|fault| FaultKind::named(fault.type_name()) == FaultKind::NotAuthenticated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_privilege_is_not_taken_for_an_expired_session() {
        let reply = |fault| {
            let missing = format!(r#"<missingSet><fault><fault xsi:type="{fault}"/></fault></missingSet>"#);
            Element::parse(&format!("<r><returnval><objects>{missing}</objects></returnval></r>")).unwrap()
        };
        assert!(is_anonymous(&reply("NotAuthenticated")));
        assert!(!is_anonymous(&reply("NoPermission")));
    }
}
