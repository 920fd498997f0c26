//! An OVF package of several VMs becomes a vApp, which no machine can use.
//!
//! vCenter does not always say beforehand what a package holds. So a vApp that has come of one is destroyed, and the
//! package is not tried again.

use super::notes::Notes;
use super::{VmPass, tasks};
use crate::client::{Operation, OvfSummary, Power, Ref, VApp, VCenter};
use capwasm_sdk::{Intent, prelude::*};

/// The `template` that has turned out to be such a package.
const MADE_VAPP: Intent = Intent("vspherevm.infrastructure.cluster.x-k8s.io/template-made-vapp");
/// How far vCenter's clock may be behind the host's.
const CLOCK_SKEW_MINUTES: i64 = 10;

fn refusal() -> Stop {
    Stop::invalid_spec("spec.template", "the OVF package is for a vApp of several VMs, and a machine needs a single VM")
}

pub fn check_summary(summary: &OvfSummary) -> Result<()> {
    if summary.has_several_vms { Err(refusal()) } else { Ok(()) }
}

pub fn check_record(pass: &VmPass) -> Result<()> {
    if MADE_VAPP.covers(&pass.object, &pass.object.spec.vm.template) { Err(refusal()) } else { Ok(()) }
}

/// For a vApp that this object has deployed. `Ok` means that it is gone, or has to stay.
pub fn remove(pass: &mut VmPass, vcenter: &VCenter, reference: &Ref) -> Result<()> {
    let template = pass.object.spec.vm.template.clone();
    MADE_VAPP.record(pass, &template)?;
    let Some(vapp) = vcenter.vapp(reference)? else { return Ok(()) };
    let name = format!("vApp {}", vapp.name);
    if vapp.is_busy {
        return Err(tasks::wait_for(pass, Operation::Other));
    }
    if let Some(why) = sign_of_use(&vapp) {
        Stop::not_owned(name, why).warn();
        return Ok(());
    }
    tasks::await_turn(pass, Operation::Other)?;
    let task =
        vcenter.start_destroy(reference).map_err(|error| Stop::from(error).context(format!("destroying {name}")))?;
    tasks::note_started(pass, Operation::Other, task);
    log::event(
        capwasm_sdk::tasks::DESTROYING,
        &format!("destroying {name}, which the OVF package made in place of a VM"),
    );
    Ok(tasks::follow(pass, vcenter).map(drop)?)
}

/// Destroying a vApp destroys every VM in it, and the deployment leaves its own new and powered off.
fn sign_of_use(vapp: &VApp) -> Option<String> {
    let requested = Notes::parse(&vapp.notes).and_then(|notes| notes.requested);
    vapp.members.iter().find_map(|vm| {
        let head_start = requested.zip(vm.created).map(|(requested, created)| requested.duration_since(created));
        // vCenter knows the date of every VM that it has made lately.
        if head_start.is_none_or(|time| time.as_mins() > CLOCK_SKEW_MINUTES) {
            return Some(format!("its VM {} may be older than the deployment", vm.name));
        }
        (vm.power != Power::Off).then(|| format!("its VM {} has been powered on", vm.name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Member;

    #[test]
    fn a_vapp_stays_unless_its_vm_is_known_to_be_new() {
        let stays = |requested: &str, created: &str| {
            let notes = format!("capwasm.owner=a/b\ncapwasm.deployment=token\ncapwasm.requested={requested}");
            let vm = Member { name: "web".into(), power: Power::Off, created: created.parse().ok() };
            sign_of_use(&VApp { name: "shop".into(), notes, members: vec![vm], is_busy: false }).is_some()
        };
        let (noon, morning) = ("2030-01-01T12:00:00Z", "2030-01-01T09:00:00Z");
        assert!(!stays(noon, noon));
        assert!(stays(noon, morning) && stays(noon, "unknown") && stays("erased", noon));
    }
}
