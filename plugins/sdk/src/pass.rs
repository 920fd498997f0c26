use crate::bindings::capwasm::provider::{objects, types as wit};
use crate::kinds::{Cluster, Machine};
use crate::{Address, AddressType, Api, Bootstrap, Capacity, FailureDomain, Object, Resource, Result, Stop};
use crate::{Checklist, Inventory, descriptor::merge, owner::Owner};
use serde_json::{Value, json};

/// What a plugin does for one of its kinds.
///
/// Any call may be repeated or cut off between two steps, and may find its status lost and all UIDs changed. So look
/// before creating, take only a successful empty answer for "not there", and never sleep: return [`Stop::waiting`].
pub trait Reconcile: Resource {
    /// Moves the infrastructure towards the spec. `Ok` means ready.
    fn reconcile(pass: &mut Pass<Self>) -> Result<()>;

    /// Removes what the object stands for. `Ok` means gone, and releases the finalizer. Any owner may be missing.
    fn delete(_pass: &mut Pass<Self>) -> Result<()> {
        Ok(())
    }

    /// Runs instead of the other two while the object is paused, if its kind has [`Kind::pause_hook`].
    /// HTTP is denied, and nothing that is set on the pass is stored.
    ///
    /// [`Kind::pause_hook`]: crate::Kind::pause_hook
    fn paused(_pass: &mut Pass<Self>) -> Result<()> {
        Ok(())
    }

    /// For `capwasm check`: looks up all that a new object names, and notes each mistake. Only the requests under
    /// [`Provider::reads`](crate::Provider::reads) are sent. No wait holds, so the cluster may not have been made yet.
    fn check(_pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        list.found.unsupported = true;
        Ok(())
    }

    /// For `capwasm orphans`, on a cluster kind: lists every resource with a [`Mark`](crate::Mark) that the cluster's
    /// credentials can see, whichever cluster it was made for. It is read-only like [`Reconcile::check`].
    fn list_marked(_pass: &mut Pass<Self>, inventory: &mut Inventory) -> Result<()> {
        inventory.0.unsupported = true;
        Ok(())
    }
}

/// One call for one object: its inputs, and what has been found out so far. The host stores the findings and
/// `object.status` when the call returns, also with a [`Stop`].
pub struct Pass<K: Resource> {
    /// The object. Change its `status` freely; store anything else with [`Pass::update`].
    pub object: Object<K>,
    stored_status: Value,
    cluster: Owner,
    machine: Owner,
    infra_cluster: Owner,
    infra_machine: Owner,
    settings: Vec<(String, String)>,
    report: wit::Report,
    recheck_seconds: Option<u32>,
}

impl<K: Resource> Pass<K> {
    /// The core Cluster, or a wait for it.
    pub fn cluster(&self) -> Result<Object<Cluster>> {
        self.cluster.require()
    }

    /// The core Cluster, if it is (still) there.
    pub fn try_cluster(&self) -> Result<Option<Object<Cluster>>> {
        self.cluster.get()
    }

    /// The name of the object's Cluster, even once that is gone, or a wait for it.
    pub fn cluster_name(&self) -> Result<String> {
        match self.object.cluster_name() {
            Some(name) => Ok(name.to_owned()),
            None => Ok(self.cluster()?.metadata.name),
        }
    }

    /// The core Machine, or a wait for it.
    pub fn machine(&self) -> Result<Object<Machine>> {
        self.machine.require()
    }

    /// The core Machine, if it is (still) there.
    pub fn try_machine(&self) -> Result<Option<Object<Machine>>> {
        self.machine.get()
    }

    /// The plugin's cluster object behind the Cluster, or a wait for it.
    pub fn infra_cluster<C: Resource>(&self) -> Result<Object<C>> {
        self.infra_cluster.require()
    }

    /// The plugin's cluster object behind the Cluster, if it is (still) there and is a `C`.
    pub fn try_infra_cluster<C: Resource>(&self) -> Result<Option<Object<C>>> {
        self.infra_cluster.get()
    }

    /// For a helper, the plugin's machine object behind the Machine, or a wait for it.
    pub fn infra_machine<M: Resource>(&self) -> Result<Object<M>> {
        self.infra_machine.require()
    }

    /// For a helper, the plugin's machine object behind the Machine, if it is (still) there and is an `M`.
    pub fn try_infra_machine<M: Resource>(&self) -> Result<Option<Object<M>>> {
        self.infra_machine.get()
    }

    /// The Machine's bootstrap data, or a wait for it. Ask only when about to create a server.
    pub fn bootstrap_data(&self) -> Result<Bootstrap> {
        objects::bootstrap_data()?
            .ok_or_else(|| Stop::waiting("WaitingForBootstrapData", "the Machine's bootstrap Secret is not there"))
    }

    /// The value of a setting that the [`Provider`](crate::Provider) declares.
    pub fn setting(&self, name: &str) -> &str {
        self.settings.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    /// Whether a setting declared with [`Provider::switch`](crate::Provider::switch) is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.setting(name) == "true"
    }

    /// Stores a change to the object's metadata or spec now, such as a choice that must outlive a crash.
    pub fn update(&mut self, change: impl FnOnce(&mut Object<K>)) -> Result<()> {
        let status = self.object.status.clone();
        Api::local().update(&mut self.object, change)?;
        self.object.status = status;
        Ok(())
    }

    /// Stores `object.status` now rather than when the call returns.
    pub fn save_status(&mut self) -> Result<()> {
        if let Some(patch) = merge::diff(&self.stored_status, &self.object.status_json()) {
            let precondition = json!({"resourceVersion": self.object.metadata.resource_version});
            let patch = json!({"metadata": precondition, "status": patch});
            self.object = Api::local().patch_status(self.object.name(), &patch)?;
            self.stored_status = self.object.status_json();
        }
        Ok(())
    }

    /// Machines: the ID that the Node will have, byte for byte. Once stored, it can never change.
    pub fn set_provider_id(&mut self, provider_id: impl Into<String>) {
        self.report.provider_id = Some(provider_id.into());
    }

    /// Machines: the server's addresses, in a stable order.
    pub fn set_addresses(&mut self, addresses: Vec<Address>) {
        self.report.addresses = Some(addresses);
    }

    /// Machines: where the server is.
    pub fn set_failure_domain(&mut self, name: impl Into<String>) {
        self.report.failure_domain = Some(name.into());
    }

    /// Clusters: the control-plane endpoint. One that is stored already stays.
    pub fn set_endpoint(&mut self, host: impl Into<String>, port: u16) {
        self.report.endpoint = Some(wit::Endpoint { host: host.into(), port });
    }

    /// Clusters: where machines can be placed.
    pub fn set_failure_domains(&mut self, domains: Vec<FailureDomain>) {
        self.report.failure_domains = Some(domains);
    }

    /// Machine templates: what a machine would offer.
    pub fn set_capacity(&mut self, capacity: Capacity) {
        self.report.capacity = Some(capacity);
    }

    /// Sets a condition other than `Ready` and `Paused` to true.
    pub fn mark_true(&mut self, condition: &str, reason: &str) {
        self.mark(condition, wit::ConditionStatus::True, reason, String::new());
    }

    /// Sets a condition other than `Ready` and `Paused` to false.
    pub fn mark_false(&mut self, condition: &str, reason: &str, message: impl Into<String>) {
        self.mark(condition, wit::ConditionStatus::False, reason, message.into());
    }

    /// Removes a condition.
    pub fn clear_condition(&mut self, condition: &str) {
        self.report.conditions.retain(|existing| existing.type_ != condition);
        self.report.cleared_conditions.push(condition.to_owned());
    }

    /// Runs a step and mirrors its result in a condition: true with `reason`, or false with that of its [`Stop`].
    pub fn track<T>(&mut self, condition: &str, reason: &str, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = step(self);
        match &result {
            Ok(_) => self.mark_true(condition, reason),
            Err(stop) if stop.is_contention() => {}
            Err(stop) => self.mark_false(condition, &stop.reason, &stop.message),
        }
        result
    }

    /// Asks for another call after so many seconds, although the object is ready.
    pub fn recheck_after_seconds(&mut self, seconds: u32) {
        self.recheck_seconds = Some(seconds);
    }

    fn mark(&mut self, condition: &str, status: wit::ConditionStatus, reason: &str, message: String) {
        self.report.cleared_conditions.retain(|cleared| cleared != condition);
        self.report.conditions.retain(|existing| existing.type_ != condition);
        let (type_, reason) = (condition.to_owned(), reason.to_owned());
        self.report.conditions.push(wit::Condition { type_, status, reason, message });
    }

    pub(crate) fn run(
        object: Value,
        request: wit::Request,
        step: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> wit::Outcome {
        let object = match Object::<K>::from_json(object) {
            Ok(object) => object,
            Err(stop) => return stopped(stop),
        };
        let stored_status = object.status_json();
        let mut pass = Self {
            object,
            stored_status,
            cluster: Owner::new(request.cluster),
            machine: Owner::new(request.machine),
            infra_cluster: Owner::new(request.infra_cluster),
            infra_machine: Owner::new(request.infra_machine),
            settings: request.settings,
            report: empty_report(),
            recheck_seconds: None,
        };
        let verdict = step(&mut pass).map_or_else(wit::Verdict::from, |()| wit::Verdict::Done(pass.recheck_seconds));
        let status = merge::diff(&pass.stored_status, &pass.object.status_json()).map(|patch| patch.to_string());
        wit::Outcome { verdict, report: wit::Report { status, ..pass.report } }
    }
}

impl Address {
    /// An address of that sort, for [`Pass::set_addresses`].
    pub fn new(type_: AddressType, address: impl Into<String>) -> Self {
        Self { type_, address: address.into() }
    }
}

pub(crate) fn stopped(stop: Stop) -> wit::Outcome {
    wit::Outcome { verdict: stop.into(), report: empty_report() }
}

fn empty_report() -> wit::Report {
    wit::Report {
        provider_id: None,
        addresses: None,
        failure_domain: None,
        endpoint: None,
        failure_domains: None,
        capacity: None,
        conditions: Vec::new(),
        cleared_conditions: Vec::new(),
        status: None,
    }
}
