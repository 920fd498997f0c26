//! The `objects` import, for every kind but Secrets.

use super::Gate;
use crate::call::{Answer, CallError, Collection, ErrorCode, Freshness, ObjectAction, Reply};
use crate::{Granted, MAX_WORKLOAD_LIST_BYTES, ObjectStore, Page, Part};
use capwasm_contract::{Object, ObjectExt, ObjectKey, Selector, names};
use capwasm_descriptor::{ApiKind, ObjectRule, Verb};
use capwasm_grant::{covers_namespace, ungrantable};
use serde_json::json;
use std::sync::Arc;

/// The host keeps a selector after the pass, to know what wakes the object.
const MAX_SELECTOR_BYTES: usize = 4 << 10;
const MAX_TOKEN_BYTES: usize = 4 << 10;

/// Where a call goes, and the rules that let it.
pub(super) struct Access<'a> {
    pub kind: ApiKind,
    /// Empty for a cluster-scoped kind, and `*` for all.
    pub namespace: String,
    /// The workload cluster, with a name for it.
    pub workload: Option<(String, Arc<dyn ObjectStore>)>,
    pub is_own: bool,
    pub rules: Vec<&'a ObjectRule>,
}

impl Access<'_> {
    pub fn secrets(namespace: &str) -> Self {
        Self {
            kind: names::secret(),
            namespace: namespace.to_owned(),
            workload: None,
            is_own: false,
            rules: Vec::new(),
        }
    }

    pub fn key(&self, name: &str) -> ObjectKey {
        ObjectKey::new(self.kind.group_kind(), &self.namespace, name)
    }

    fn listed_namespace(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|namespace| !matches!(*namespace, "" | "*"))
    }

    pub fn list_name(&self) -> &'static str {
        if self.workload.is_some() { "workload" } else { "objects" }
    }
}

impl ObjectAction {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Get { .. } => Verb::Get,
            Self::List { .. } | Self::ListPage { .. } => Verb::List,
            Self::Create(_) => Verb::Create,
            Self::Patch { .. } => Verb::Patch,
            Self::PatchStatus { .. } => Verb::PatchStatus,
            Self::Delete { .. } => Verb::Delete,
        }
    }

    /// The object that it is about; none for a list.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::List { .. } | Self::ListPage { .. } => None,
            Self::Create(object) => Some(object.name()),
            Self::Get { name, .. } | Self::Patch { name, .. } | Self::PatchStatus { name, .. } => Some(name),
            Self::Delete { name, .. } => Some(name),
        }
    }
}

/// Everything that becomes part of a URL is checked here, so that no text can lead to another path.
fn check_names(collection: &Collection, action: &ObjectAction) -> Result<(), String> {
    let is_subdomain = |text: &str| text.len() <= 253 && text.split('.').all(names::is_dns_label);
    let (group, version) =
        collection.kind.api_version.split_once('/').unwrap_or(("core", &collection.kind.api_version));
    let is_name =
        |name: &str| (1..=253).contains(&name.len()) && !name.contains(['/', '%']) && !matches!(name, "." | "..");
    let is_kind = collection.kind.kind.len() <= 63 && collection.kind.kind.chars().all(|c| c.is_ascii_alphanumeric());
    let shown = |text: &str| format!("{:?}", &text[..text.floor_char_boundary(300)]);
    match (&collection.namespace, action.name()) {
        _ if !is_subdomain(group) || !names::is_dns_label(version) || !is_kind => {
            Err("the apiVersion or the kind is malformed".to_owned())
        }
        (Some(namespace), _) if namespace != "*" && !names::is_dns_label(namespace) => {
            Err(format!("{} is not a namespace's name", shown(namespace)))
        }
        (_, Some(name)) if !is_name(name) => {
            Err(format!("{} is not a name for a {}", shown(name), collection.kind.kind))
        }
        _ => Ok(()),
    }
}

fn parse_selector(text: &str) -> Result<Selector, CallError> {
    if text.len() > MAX_SELECTOR_BYTES {
        return Err(ErrorCode::Invalid.because(format!("a selector has at most {MAX_SELECTOR_BYTES} bytes")));
    }
    text.parse().map_err(|problem: String| ErrorCode::Invalid.because(problem))
}

impl Gate {
    pub(super) async fn act(&mut self, collection: Collection, action: ObjectAction) -> Answer {
        check_names(&collection, &action).map_err(|problem| ErrorCode::Invalid.because(problem))?;
        let is_workload = collection.workload;
        let answer = if names::is_secret(&collection.kind.group_kind()) {
            self.act_on_secret(&collection, action).await
        } else {
            self.act_on_object(collection, action).await
        };
        self.findings.object_error =
            answer.as_ref().err().filter(|error| !is_workload || error.is_contention()).cloned();
        answer
    }

    async fn act_on_object(&mut self, collection: Collection, action: ObjectAction) -> Answer {
        let plugin = self.plugin.clone();
        let access = self.access(&plugin, collection, action.verb()).await?;
        match action {
            ObjectAction::Get { name, freshness } => {
                let found = self.fetch(&access, &name, freshness).await?;
                if access.workload.is_none() {
                    self.reads.read(access.key(&name), found.as_ref());
                    found.iter().for_each(|object| self.remember(object));
                }
                Ok(found.map_or(Reply::Nothing, Reply::Object))
            }
            ObjectAction::List { selector, freshness } => {
                self.list(&access, &selector, freshness).await.map(Reply::Objects)
            }
            ObjectAction::ListPage { selector, freshness, token } => {
                Ok(match self.list_page(&access, &selector, freshness, token.as_deref()).await? {
                    Page { objects, next: Some(next) } => Reply::Page { objects, next },
                    Page { objects, next: None } => Reply::Objects(objects),
                })
            }
            ObjectAction::Create(object) => self.create(&access, object).await.map(Reply::Object),
            ObjectAction::Patch { name, patch } => {
                self.patch(&access, &name, Part::Main, patch).await.map(Reply::Object)
            }
            ObjectAction::PatchStatus { name, patch } => {
                self.patch(&access, &name, Part::Status, patch).await.map(Reply::Object)
            }
            ObjectAction::Delete { name, uid } => {
                let Some(object) = self.current(&access, &name, uid.is_some()).await? else {
                    return Ok(Reply::Flag(false));
                };
                self.check_core(&access, &object)
                    .map_err(|problem| self.denied(format_args!("deleting {}", object.key()), problem))?;
                self.delete(&access, &object, uid.as_deref()).await
            }
        }
    }

    async fn access<'a>(
        &mut self,
        plugin: &'a Granted,
        collection: Collection,
        verb: Verb,
    ) -> Result<Access<'a>, CallError> {
        let Collection { workload, kind, namespace } = collection;
        let (group_kind, spec) = (kind.group_kind(), &plugin.grant.spec);
        let own = plugin.descriptor.kind(&group_kind).filter(|_| !workload);
        if own.is_some_and(|own| own.api_kind() != kind) {
            return Err(ErrorCode::Invalid.because(format!("{kind} is not the stored version")));
        }
        let rules = if workload { &spec.workload } else { &spec.objects };
        let rules = rules.iter().filter(|rule| rule.kind == group_kind && rule.verbs.contains(&verb)).collect();
        let mut access = Access { kind, namespace: String::new(), workload: None, is_own: own.is_some(), rules };
        let verb_name = json!(verb).to_string().replace('"', "");
        let refusal = |gate: &Self, more: &str| {
            let list = if workload { "workload" } else { "objects" };
            let rule = format!("spec.{list} would need {{kind: {group_kind}, verbs: [{verb_name}]{more}}}");
            gate.denied(format_args!("{verb_name} on {group_kind}"), rule)
        };
        if access.rules.is_empty() && !access.is_own {
            return Err(match ungrantable(&group_kind, verb, workload) {
                Some(why) => self.denied(format_args!("{verb_name} on {group_kind}"), why),
                None => refusal(self, ""),
            });
        }
        if workload {
            access.workload = Some(self.connect_to_workload().await?);
        }
        if !self.request(&access, self.store(&access).is_namespaced(&access.kind)).await? {
            return Ok(access);
        }
        let home = Some(self.key.namespace.as_str()).filter(|home| !home.is_empty() && !workload);
        access.namespace = namespace.as_deref().or(home).unwrap_or("*").to_owned();
        if access.namespace == "*" && verb != Verb::List {
            return Err(
                ErrorCode::Invalid.because(format!("{group_kind} is namespaced, so this call needs a namespace"))
            );
        }
        // In the workload cluster there is no home, so a rule without namespaces covers all.
        if home != Some(&access.namespace) {
            let covers =
                |granted: &[String]| covers_namespace(granted, &access.namespace) || (workload && granted.is_empty());
            access.rules = access.rules.iter().copied().filter(|rule| covers(&rule.namespaces)).collect();
            if access.rules.is_empty() {
                return Err(refusal(self, &format!(", namespaces: [\"{}\"]", access.namespace)));
            }
        }
        Ok(access)
    }

    async fn connect_to_workload(&mut self) -> Result<(String, Arc<dyn ObjectStore>), CallError> {
        let Some(cluster) = self.links.cluster.as_ref().map(Object::key) else {
            return Err(ErrorCode::Unreachable.because("this object has no verified Cluster, so no workload cluster"));
        };
        // Whatever version is there now, the next one wakes the pass.
        self.reads.read(Access::secrets(&cluster.namespace).key(&format!("{}-kubeconfig", cluster.name)), None);
        let store = self.env.workload(&cluster, self.plugin.grant.spec.workload_proxy.as_deref()).await?;
        Ok((format!("workload {cluster}"), store))
    }

    pub(super) fn store<'a>(&'a self, access: &'a Access) -> &'a dyn ObjectStore {
        access.workload.as_ref().map_or(self.env.objects(), |(_, store)| &**store)
    }

    /// Only a workload cluster can be slow or silent for one tenant alone.
    async fn request<T>(
        &self,
        access: &Access<'_>,
        request: impl Future<Output = Result<T, CallError>>,
    ) -> Result<T, CallError> {
        match &access.workload {
            Some((name, _)) => self.through_circuit_breaker(name, request).await,
            None => request.await,
        }
    }

    pub(super) async fn mutate<T>(
        &self,
        access: &Access<'_>,
        (verb, name): (&str, &str),
        request: impl Future<Output = Result<T, CallError>>,
    ) -> Result<T, CallError> {
        let place = access.workload.as_ref().map(|(cluster, _)| format!(" in {cluster}")).unwrap_or_default();
        let action = format!("{verb} {}{place}", access.key(name));
        self.request(access, self.audited(Some(&action), request, |_| "Ok".to_owned())).await
    }

    pub(super) async fn fetch(
        &self,
        access: &Access<'_>,
        name: &str,
        freshness: Freshness,
    ) -> Result<Option<Object>, CallError> {
        self.request(access, self.store(access).get(&access.kind, &access.namespace, name, freshness)).await
    }

    /// The version to check a write against: one that this pass knows, if that will do, or else the live one.
    pub(super) async fn current(
        &self,
        access: &Access<'_>,
        name: &str,
        known_will_do: bool,
    ) -> Result<Option<Object>, CallError> {
        match self.known(access, name).filter(|_| known_will_do) {
            Some(known) => Ok(Some(known.clone())),
            None => self.fetch(access, name, Freshness::Live).await,
        }
    }

    pub(super) fn known(&self, access: &Access<'_>, name: &str) -> Option<&Object> {
        let key = access.key(name);
        let known = if key == self.key { Some(&self.object) } else { self.known.get(&key) };
        known.filter(|known| access.workload.is_none() && known.api_version() == access.kind.api_version)
    }

    /// The host holds no more of a list than the guest could.
    async fn list(
        &mut self,
        access: &Access<'_>,
        selector: &str,
        freshness: Freshness,
    ) -> Result<Vec<Object>, CallError> {
        let (selector, limits) = (parse_selector(selector)?, self.plugin.limits());
        let max_bytes = if access.workload.is_some() { MAX_WORKLOAD_LIST_BYTES } else { limits.memory_bytes() };
        let listed =
            self.store(access).list_within(&access.kind, access.listed_namespace(), &selector, freshness, max_bytes);
        let found = self.request(access, listed).await?;
        self.note_list(access, Some(selector), &found);
        Ok(found)
    }

    async fn list_page(
        &mut self,
        access: &Access<'_>,
        selector: &str,
        freshness: Freshness,
        token: Option<&str>,
    ) -> Result<Page, CallError> {
        if token.is_some_and(|token| token.len() > MAX_TOKEN_BYTES) {
            return Err(ErrorCode::Invalid.because("the token did not come from an earlier page of this list"));
        }
        let selector = parse_selector(selector)?;
        let listed = self.store(access).list_page(&access.kind, access.listed_namespace(), &selector, freshness, token);
        let page = self.request(access, listed).await?;
        // No later page is older than the first.
        self.note_list(access, token.is_none().then_some(selector), &page.objects);
        Ok(page)
    }

    /// With a selector, later changes to what it selects wake the pass.
    fn note_list(&mut self, access: &Access, selector: Option<Selector>, found: &[Object]) {
        if access.workload.is_none() {
            found.iter().for_each(|object| self.secret_scope.observe(&self.plugin.grant.spec.secrets, object));
            if let Some(selector) = selector {
                self.reads.listed(access.kind.group_kind(), access.listed_namespace(), selector, found);
            }
        }
    }
}
