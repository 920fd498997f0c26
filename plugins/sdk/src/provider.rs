use crate::bindings::capwasm::provider::types::{Outcome, Request};
use crate::conversion::{self, Version};
use crate::descriptor::{
    self, ApiKind, Awaited, Column, Descriptor, EndpointRequest, Move, Role, Scope, Setting, Wait,
};
use crate::descriptor::{ObjectRule, ReadRule, SecretRule, merge};
use crate::{Checklist, Inventory, Object, Pass, Reconcile, Resource, Result, Violation, schema, unset::without_unset};
use schemars::JsonSchema;
use serde_json::{Value, json};

/// A plugin: its kinds, its settings, and what it asks the operator for.
pub struct Provider {
    descriptor: Descriptor,
    kinds: Vec<Kind>,
    // A function, so that only `describe` pays for building the rules.
    reads: fn() -> Vec<ReadRule>,
}

impl Provider {
    /// A provider with clusterctl's name for it, such as `vsphere`.
    pub fn new(name: &str, version: &str) -> Self {
        let descriptor = Descriptor { name: name.to_owned(), version: version.to_owned(), ..Descriptor::default() };
        Self { descriptor, kinds: Vec::new(), reads: Vec::new }
    }

    /// Defines a kind.
    pub fn kind(mut self, kind: Kind) -> Self {
        self.kinds.push(kind);
        self
    }

    /// Declares a setting that takes any text.
    pub fn setting(self, name: &str, default: &str, description: &str) -> Self {
        self.choice(name, default, &[], description)
    }

    /// Declares a setting that is `true` or `false`.
    pub fn switch(self, name: &str, default: bool, description: &str) -> Self {
        self.choice(name, &default.to_string(), &["true", "false"], description)
    }

    /// Declares a setting that takes one of these values.
    pub fn choice(mut self, name: &str, default: &str, values: &[&str], description: &str) -> Self {
        self.descriptor.settings.push(Setting {
            name: name.to_owned(),
            description: description.to_owned(),
            default: default.to_owned(),
            values: values.iter().map(|&value| value.to_owned()).collect(),
        });
        self
    }

    /// Asks for a service, with its origin if that is the same for every operator.
    pub fn endpoint(mut self, description: &str, url: Option<&str>) -> Self {
        let request = EndpointRequest { description: description.to_owned(), url: url.map(str::to_owned) };
        self.descriptor.permissions.endpoints.push(request);
        self
    }

    /// Says which of its requests change nothing. `capwasm check`, `plan` and `orphans` send no others. A login counts.
    pub fn reads(mut self, rules: fn() -> Vec<ReadRule>) -> Self {
        self.reads = rules;
        self
    }

    /// Asks to look up the names that match a pattern, such as `*`.
    pub fn lookups(mut self, pattern: &str) -> Self {
        self.descriptor.permissions.lookups.push(pattern.to_owned());
        self
    }

    /// Asks for a foreign kind, or for an own kind in other namespaces.
    pub fn objects(mut self, rule: ObjectRule) -> Self {
        self.descriptor.permissions.objects.push(rule);
        self
    }

    /// Asks for what [`ipam`](crate::kinds::ipam) needs, for claims with that finalizer.
    pub fn ip_address_claims(self, finalizer: &str) -> Self {
        crate::kinds::ipam::rules(finalizer).into_iter().fold(self, Self::objects)
    }

    /// Asks for Secrets.
    pub fn secrets(mut self, rule: SecretRule) -> Self {
        self.descriptor.permissions.secrets.push(rule);
        self
    }

    /// Asks for a kind in the workload clusters.
    pub fn workload(mut self, rule: ObjectRule) -> Self {
        self.descriptor.permissions.workload.push(rule);
        self
    }

    /// Describes the controller that `capwasm adopt` can take a fleet over from.
    pub fn replaces(mut self, predecessor: descriptor::Predecessor) -> Self {
        self.descriptor.replaces = Some(predecessor);
        self
    }

    /// What the `describe` export returns.
    pub fn describe(mut self) -> Descriptor {
        self.descriptor.permissions.reads = (self.reads)();
        Descriptor { kinds: self.kinds.into_iter().map(Kind::describe).collect(), ..self.descriptor }
    }

    pub(crate) fn kind_of(&self, object: &Value) -> Option<&Kind> {
        self.kinds.iter().find(|kind| object["apiVersion"] == kind.api_version && object["kind"] == kind.described.kind)
    }

    /// What the `convert` export returns: the object in another version of its kind.
    pub fn convert(&self, object: Value, api_version: &str) -> std::result::Result<Value, String> {
        let wanted = descriptor::GroupKind::of(api_version, object["kind"].as_str().unwrap_or_default());
        let kind =
            self.kinds.iter().find(|kind| kind.described.kind == wanted.kind && kind.described.group == wanted.group);
        let kind = kind.ok_or_else(|| format!("the plugin does not handle {wanted}"))?;
        conversion::convert(object, api_version, kind.api_version, &kind.other_versions)
    }
}

pub(crate) enum Action<'a> {
    Reconcile,
    Delete,
    Paused,
    Check(&'a mut Checklist),
    ListMarked(&'a mut Inventory),
}

/// How a [`Resource`] appears to the host. Its CRD comes from its spec and status types: see [`schema`].
pub struct Kind {
    api_version: &'static str,
    described: descriptor::Kind,
    columns: Vec<Column>,
    spec_required: bool,
    other_versions: Vec<fn() -> Version>,
    // A function, so that only `describe` pays for building the schema.
    schema: fn() -> Value,
    pub(crate) run: Option<fn(Action, Value, Request) -> Outcome>,
    pub(crate) apply_defaults: fn(Value) -> Result<Option<Value>>,
    pub(crate) validate: fn(Value, Option<Value>) -> Result<Vec<Violation>>,
}

impl Kind {
    /// What a Cluster's `infrastructureRef` names. Its finalizer is `<kind in lower case>.<group>`.
    pub fn cluster<K: Reconcile<Spec: JsonSchema, Status: JsonSchema>>() -> Self {
        Self::reconciled::<K>(Role::Cluster).with_usual_finalizer()
    }

    /// What a Machine's `infrastructureRef` names. Its finalizer is `<kind in lower case>.<group>`, and it waits for
    /// the cluster's infrastructure and for bootstrap data.
    pub fn machine<K: Reconcile<Spec: JsonSchema, Status: JsonSchema>>() -> Self {
        let waits = [Awaited::ClusterInfrastructure, Awaited::BootstrapData];
        Self::reconciled::<K>(Role::Machine).with_usual_finalizer().waits(waits)
    }

    /// A cluster or machine template; its spec is a [`TemplateSpec`](crate::kinds::TemplateSpec).
    pub fn template<K: Resource<Spec: JsonSchema, Status: JsonSchema>>() -> Self {
        Self::new::<K>(Role::Template)
    }

    /// A template that is reconciled, to report its capacity for instance.
    pub fn reconciled_template<K: Reconcile<Spec: JsonSchema, Status: JsonSchema>>() -> Self {
        Self::reconciled::<K>(Role::Template)
    }

    /// Any other kind that is reconciled. `delete` runs only if it is given a [`Kind::finalizer`].
    pub fn helper<K: Reconcile<Spec: JsonSchema, Status: JsonSchema>>() -> Self {
        Self::reconciled::<K>(Role::Helper)
    }

    /// A kind that only holds data.
    pub fn data<K: Resource<Spec: JsonSchema, Status: JsonSchema>>() -> Self {
        Self::new::<K>(Role::Helper)
    }

    /// Sets the finalizer that the host keeps on its objects.
    pub fn finalizer(mut self, finalizer: &str) -> Self {
        self.described.finalizer = Some(finalizer.to_owned());
        self
    }

    /// Names the field that tells an object's server from every other, such as `spec.providerID`. The host then blocks
    /// a second object with the same value, and admission keeps the value once it is set. Leave it out if two
    /// installations can give the same ID.
    pub fn unique_id(mut self, path: &str) -> Self {
        self.described.unique_id = Some(path.to_owned());
        self
    }

    /// Replaces what the host waits for before the first call.
    pub fn waits(mut self, waits: impl IntoIterator<Item = impl Into<Wait>>) -> Self {
        self.described.waits = waits.into_iter().map(Into::into).collect();
        self
    }

    /// Sets this condition false, besides `Ready`, during each of the waits declared so far.
    pub fn wait_condition(mut self, condition: &str) -> Self {
        self.described.waits.iter_mut().for_each(|wait| wait.condition = Some(condition.to_owned()));
        self
    }

    /// Has the host watch a foreign kind, so that those of its objects that a pass read or wrote wake it.
    pub fn woken_by<F: Resource>(mut self) -> Self {
        self.described.wakes.push(ApiKind::new(F::API_VERSION, F::KIND));
        self
    }

    /// Has [`Reconcile::paused`] called while an object is paused.
    pub fn pause_hook(mut self) -> Self {
        self.described.pause_hook = true;
        self
    }

    /// Puts its objects outside namespaces.
    pub fn cluster_scoped(mut self) -> Self {
        self.described.scope = Scope::Cluster;
        self
    }

    /// Says what `clusterctl move` takes although no Cluster owns it.
    pub fn moves(mut self, moves: Move) -> Self {
        self.described.moves = moves;
        self
    }

    /// Refuses objects without a `spec`.
    pub fn spec_required(self) -> Self {
        Self { spec_required: true, ..self }
    }

    /// Serves another version beside the stored one.
    pub fn version(mut self, version: fn() -> Version) -> Self {
        self.other_versions.push(version);
        self
    }

    /// Adds a short name for kubectl.
    pub fn short_name(mut self, name: &str) -> Self {
        self.described.short_names.push(name.to_owned());
        self
    }

    /// Adds a column to `kubectl get`. The host adds `Age` last.
    pub fn column(self, name: &str, json_path: &str) -> Self {
        self.with_column(name, json_path, 0)
    }

    /// Adds a column to `kubectl get -o wide`.
    pub fn wide_column(self, name: &str, json_path: &str) -> Self {
        self.with_column(name, json_path, 10)
    }

    fn with_column(mut self, name: &str, json_path: &str, priority: u32) -> Self {
        let (name, json_path) = (name.to_owned(), json_path.to_owned());
        self.columns.push(Column { name, r#type: "string".to_owned(), json_path, priority });
        self
    }

    fn new<K: Resource<Spec: JsonSchema, Status: JsonSchema>>(role: Role) -> Self {
        let descriptor::GroupKind { group, kind } = K::group_kind();
        Self {
            api_version: K::API_VERSION,
            described: descriptor::Kind { group, kind, role, ..descriptor::Kind::default() },
            columns: Vec::new(),
            spec_required: false,
            other_versions: Vec::new(),
            schema: schema::of_object::<K::Spec, K::Status>,
            run: None,
            apply_defaults: apply_defaults::<K>,
            validate: validate::<K>,
        }
    }

    fn reconciled<K: Reconcile<Spec: JsonSchema, Status: JsonSchema>>(role: Role) -> Self {
        let mut kind = Self { run: Some(run::<K>), ..Self::new::<K>(role) };
        kind.described.reconciled = matches!(role, Role::Helper | Role::Template);
        kind
    }

    fn with_usual_finalizer(self) -> Self {
        let finalizer = format!("{}.{}", self.described.kind.to_lowercase(), self.described.group);
        self.finalizer(&finalizer)
    }

    fn describe(self) -> descriptor::Kind {
        let mut schema = (self.schema)();
        if self.spec_required {
            schema["required"] = json!(["spec"]);
        }
        let name = self.api_version.rsplit('/').next().unwrap_or_default().to_owned();
        let stored = descriptor::Version { name, schema: schema.into(), columns: self.columns, deprecated: false };
        let others: Vec<_> = self.other_versions.iter().map(|version| version().describe(&stored)).collect();
        descriptor::Kind { versions: [stored].into_iter().chain(others).collect(), ..self.described }
    }
}

fn run<K: Reconcile>(mut action: Action, object: Value, request: Request) -> Outcome {
    Pass::run(object, request, &mut |pass| match &mut action {
        Action::Reconcile => K::reconcile(pass),
        Action::Delete => K::delete(pass),
        Action::Paused => K::paused(pass),
        Action::Check(list) => K::check(pass, list),
        Action::ListMarked(inventory) => K::list_marked(pass, inventory),
    })
}

/// The object with its defaults, or `None` if it has them all.
fn apply_defaults<K: Resource>(mut object: Value) -> Result<Option<Value>> {
    let given: K::Spec = crate::object::section(&object, "spec")?;
    let mut defaulted = given.clone();
    K::apply_defaults(&mut defaulted);
    // Only the difference is applied, so that fields which the types leave out survive.
    let [before, after] = [given, defaulted].map(|spec| without_unset(json!({"spec": spec})));
    let Some(patch) = merge::diff(&before, &after) else { return Ok(None) };
    merge::apply(&mut object, &patch);
    Ok(Some(object))
}

fn validate<K: Resource>(object: Value, old: Option<Value>) -> Result<Vec<Violation>> {
    let old = old.map(Object::<K>::from_json).transpose()?;
    Ok(K::validate(&Object::from_json(object)?, old.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Empty;

    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    pub struct Spec {
        zone: Option<String>,
    }

    crate::resource!(Disk, "a.io/v1", Spec, Empty, {
        fn apply_defaults(spec: &mut Spec) {
            spec.zone.get_or_insert("a".into());
        }
    });

    #[test]
    fn defaulting_adds_the_defaults_and_keeps_every_other_field() {
        let defaulted = apply_defaults::<Disk>(json!({"spec": {"providerID": "x"}, "other": 1})).unwrap().unwrap();
        assert_eq!(defaulted, json!({"spec": {"providerID": "x", "zone": "a"}, "other": 1}));
        assert_eq!(apply_defaults::<Disk>(defaulted), Ok(None));
    }
}
