//! Secrets through the `objects` import, and bootstrap data.

use super::{Gate, objects::Access};
use crate::call::{Answer, CallError, Collection, ErrorCode, Freshness, ObjectAction, Reply};
use crate::{Part, decode};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_contract::{Object, ObjectExt, merge, names, secret_value};
use capwasm_descriptor::{SecretRule, SecretVerb};
use capwasm_grant::{SecretScope, check_secret_edit, is_controlled, protection, protection_by_name, serves};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

/// kubectl keeps a copy of the values here.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn allows(rules: &[&SecretRule], verb: SecretVerb) -> bool {
    rules.iter().any(|rule| rule.verbs.contains(&verb))
}

impl Gate {
    pub(super) async fn act_on_secret(&mut self, collection: &Collection, action: ObjectAction) -> Answer {
        let namespace = collection.namespace.clone().unwrap_or_else(|| self.key.namespace.clone());
        let (Some(name), false) = (action.name().map(str::to_owned), collection.workload) else {
            return Err(self.denied("this call", "Secrets are never listed, and never reached in a workload cluster"));
        };
        if !names::is_dns_label(&namespace) {
            return Err(ErrorCode::Invalid.because(format!("Secret {name} needs a namespace")));
        }
        let access = Access::secrets(&namespace);
        match action {
            ObjectAction::Get { freshness, .. } => {
                let Some(mut secret) = self.reachable_secret(&access, &name, None, freshness).await? else {
                    return Ok(Reply::Nothing);
                };
                if self.may_read(&secret) {
                    secret = self.keep_secret(secret).await?;
                    self.remember(&secret);
                }
                self.reveal(&secret)
            }
            ObjectAction::Create(secret) => {
                self.refuse_clusters_secret(&access, &name).await?;
                let created = self.create(&access, secret).await?;
                self.reveal(&created)
            }
            ObjectAction::Patch { patch, .. } => {
                self.reachable_secret(&access, &name, Some(SecretVerb::EditMetadata), Freshness::Live).await?;
                let patched =
                    self.patch(&access, &name, Part::Main, self.check_secret_patch(&access, &name, patch)?).await?;
                self.reveal(&patched)
            }
            ObjectAction::Delete { uid, .. } => {
                match self.reachable_secret(&access, &name, Some(SecretVerb::Delete), Freshness::Live).await? {
                    Some(secret) => self.delete(&access, &secret, uid.as_deref()).await,
                    None => Ok(Reply::Flag(false)),
                }
            }
            ObjectAction::List { .. } | ObjectAction::ListPage { .. } | ObjectAction::PatchStatus { .. } => {
                Err(ErrorCode::Invalid.because("a Secret has no status"))
            }
        }
    }

    pub(super) async fn bootstrap_data(&mut self) -> Answer {
        let machine = self.links.machine.as_ref();
        let Some(name) = machine.and_then(Object::bootstrap_secret) else {
            return Ok(Reply::Nothing);
        };
        let (name, namespace) = (name.to_owned(), self.key.namespace.clone());
        let access = Access::secrets(&namespace);
        let Some(secret) = self.read_secret(&access, &name, Freshness::Live).await? else { return Ok(Reply::Nothing) };
        self.refuse_protected(&access, &secret, true).await?;
        let missing = || ErrorCode::Invalid.because(format!("the bootstrap Secret {name} has no key \"value\""));
        let data = secret_value(&secret, "value").ok_or_else(missing)?;
        self.masker.add(&data);
        let format = secret_value(&secret, "format").and_then(|format| String::from_utf8(format).ok());
        Ok(Reply::Bootstrap { data, format })
    }

    async fn read_secret(
        &mut self,
        access: &Access<'_>,
        name: &str,
        freshness: Freshness,
    ) -> Result<Option<Object>, CallError> {
        let found = self.fetch(access, name, freshness).await?;
        self.reads.read(access.key(name), found.as_ref());
        Ok(found)
    }

    /// The rules that open a Secret to this pass.
    fn secret_rules(&self, namespace: &str, name: &str, secret: Option<&impl ObjectExt>) -> Vec<&SecretRule> {
        let mut rules = self.rules_in_scope(namespace, name, secret);
        rules.retain(|rule| serves(rule, &self.key.namespace, namespace));
        rules
    }

    fn may_read(&self, secret: &Object) -> bool {
        allows(&self.secret_rules(secret.namespace(), secret.name(), Some(secret)), SecretVerb::Read)
    }

    /// Whatever their `usedBy` says. Until the Secret has been read, assume that the plugin controls it.
    fn rules_in_scope(&self, namespace: &str, name: &str, secret: Option<&impl ObjectExt>) -> Vec<&SecretRule> {
        let (granted, home) = (&self.plugin.grant.spec.secrets, &self.key.namespace);
        let mut rules = self.secret_scope.rules(granted, home, namespace, name);
        if secret.is_none_or(|secret| is_controlled(secret, &self.plugin.descriptor)) {
            rules.extend(SecretScope::controlled_rules(granted, home, namespace));
        }
        rules
    }

    /// Reads a Secret for a verb, or for a `get`, which any verb allows.
    async fn reachable_secret(
        &mut self,
        access: &Access<'_>,
        name: &str,
        verb: Option<SecretVerb>,
        freshness: Freshness,
    ) -> Result<Option<Object>, CallError> {
        self.check_secret_verb(access, name, verb, None)?;
        let found = match self.known.get(&access.key(name)).filter(|_| verb.is_some()) {
            Some(known) => Some(known.clone()),
            None => self.read_secret(access, name, freshness).await?,
        };
        if let Some(secret) = &found {
            self.check_secret_verb(access, name, verb, Some(secret))?;
            self.refuse_protected(access, secret, false).await?;
            self.remember(secret);
        }
        Ok(found)
    }

    fn check_secret_verb(
        &mut self,
        access: &Access,
        name: &str,
        verb: Option<SecretVerb>,
        secret: Option<&Object>,
    ) -> Result<(), CallError> {
        let (home, namespace) = (&self.key.namespace, &access.namespace);
        let mut rules = self.rules_in_scope(namespace, name, secret);
        rules.retain(|rule| verb.is_none_or(|verb| rule.verbs.contains(&verb)));
        if rules.iter().any(|rule| serves(rule, home, namespace)) {
            return Ok(());
        }
        let verb = json!(verb.unwrap_or(SecretVerb::Read)).to_string().replace('"', "");
        let unshared = self.plugin.grant.spec.secrets.iter().position(|rule| rules.contains(&rule));
        let problem = match unshared {
            Some(index) => format!("spec.secrets[{index}].usedBy would need \"{home}\""),
            None => {
                let is_beside = home.is_empty() || home == namespace;
                let used_by = if is_beside { String::new() } else { format!(", usedBy: [{home}]") };
                format!("spec.secrets would need {{name: {name}, namespace: {namespace}, verbs: [{verb}]{used_by}}}")
            }
        };
        self.findings.lacks_shared_secret |= unshared.is_some();
        Err(self.denied(format_args!("{verb} on {}", access.key(name)), problem))
    }

    async fn refuse_protected(
        &self,
        access: &Access<'_>,
        secret: &Object,
        as_bootstrap_data: bool,
    ) -> Result<(), CallError> {
        match protection(secret, as_bootstrap_data) {
            Some(what) => Err(self.never(access, secret.name(), what)),
            None => self.refuse_clusters_secret(access, secret.name()).await,
        }
    }

    /// Users may supply a cluster's keys themselves, with neither type nor label, so the name alone must protect them.
    async fn refuse_clusters_secret(&self, access: &Access<'_>, name: &str) -> Result<(), CallError> {
        let Some(cluster) = protection_by_name(name).filter(|cluster| !cluster.is_empty()) else { return Ok(()) };
        match self.env.objects().get(&names::cluster(), &access.namespace, cluster, Freshness::Live).await? {
            Some(_) => Err(self.never(access, name, "a cluster's key or kubeconfig")),
            None => Ok(()),
        }
    }

    fn never(&self, access: &Access, name: &str, what: &str) -> CallError {
        self.denied(
            format_args!("access to {}", access.key(name)),
            format_args!("it is {what}, which no grant reaches"),
        )
    }

    /// Refuses by what a patch names rather than by what it changes, which would confirm a guessed value.
    fn check_secret_patch(&self, access: &Access, name: &str, patch: Value) -> Result<Value, CallError> {
        let names_more = patch.as_object().is_some_and(|fields| fields.keys().any(|field| field != "metadata"));
        if names_more || patch.annotation(LAST_APPLIED).is_some() {
            let problem = "a plugin may never change a Secret's values, only its metadata";
            return Err(self.denied(format_args!("changing {}", access.key(name)), problem));
        }
        Ok(patch)
    }

    pub(super) fn check_secret_write(&self, before: &Value, after: &Value) -> Result<(), String> {
        let descriptor = &self.plugin.descriptor;
        if let Some(what) = protection(after, false) {
            return Err(format!("it would be {what}"));
        }
        if before.uid().is_empty() {
            let rules = self.secret_rules(before.namespace(), before.name(), Some(after));
            return if protection_by_name(after.name()).is_some() || after.key() != before.key() {
                Err("Cluster API keeps a cluster's keys under such names".to_owned())
            } else if !allows(&rules, SecretVerb::Create) {
                Err("its controlling owner must be the plugin's, and spec.secrets would need {controlled: true, verbs: [create]}".to_owned())
            } else {
                Ok(())
            };
        }
        let mut problem = "no rule in spec.secrets covers it any more".to_owned();
        let rules = self.secret_rules(before.namespace(), before.name(), Some(before));
        for rule in rules.into_iter().filter(|rule| rule.verbs.contains(&SecretVerb::EditMetadata)) {
            match check_secret_edit(&rule.prefixes, descriptor, before, after) {
                Ok(()) => return Ok(()),
                Err(refusal) => problem = refusal,
            }
        }
        Err(problem)
    }

    /// What the plugin may see of a Secret. From here on its values are masked.
    fn reveal(&mut self, stored: &Object) -> Answer {
        let mut secret: Value = decode(stored)?;
        let values = secret["data"].as_object().into_iter().flat_map(Map::values).filter_map(Value::as_str);
        values.filter_map(|value| BASE64_STANDARD.decode(value).ok()).for_each(|value| self.masker.add(&value));
        if self.may_read(stored) {
            self.note_binding(stored)?;
            self.credentials.insert(Sha256::digest(secret["data"].to_string()).into(), stored.key());
            merge::apply(&mut secret, &json!({"metadata": {"annotations": {LAST_APPLIED: null}}}));
        } else {
            merge::apply(&mut secret, &json!({"data": null, "metadata": {"annotations": null}}));
        }
        Ok(Reply::Object(secret.into()))
    }
}
