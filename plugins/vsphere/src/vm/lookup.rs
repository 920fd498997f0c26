//! Which VM is a VSphereVM's own, and when it is certain that there is none.

use super::error::{Error, Result};
use super::notes::{self, Notes};
use super::ownership::{self, Ownership};
use super::{VmPass, record, tasks, vapp};
use crate::client::{self, Detail, Operation, Ref, VCenter, Vm};
use crate::inventory::{self, Source};
use capwasm_sdk::{jiff::Timestamp, prelude::*};

/// How long a request that got no answer may take to show up as a task.
const REQUEST_TRANSIT_SECONDS: i64 = 20;
/// A request is stamped with the start of its pass, and may be sent so much later.
const MAX_PASS_SECONDS: i64 = 60;
/// The library service prepares a deployment before anything of it shows in the inventory.
const DEPLOYMENT_START_SECONDS: i64 = 280;

pub enum Lookup {
    Found(Box<Vm>),
    Absent,
    /// There is none, and a VM that must be left alone has its name or one of its IDs.
    Foreign(Stop, Box<Vm>),
}

/// Anything but `Found` also means that no clone is on its way, and that the right vCenter was asked.
/// `bios_uuid` is that of [`record::bios_uuid`].
pub fn find(pass: &mut VmPass, vcenter: &VCenter, bios_uuid: Option<&str>) -> Result<Lookup> {
    let mut lookup = search(pass, vcenter, bios_uuid)?;
    if bios_uuid.is_none() && !matches!(lookup, Lookup::Found(_)) {
        let request = clone_requested(pass, vcenter)?;
        if let Some(request) = &request {
            await_possible_clones(pass, vcenter, request)?;
            // One of them may have ended since the first search.
            lookup = search(pass, vcenter, None)?;
        }
        // If the library item is gone too, a deletion cannot tell whether it was an OVF package, so it reads the notes.
        let is_unknown = pass.object.is_deleting() && pass.object.spec.vm.content_library.is_some();
        if !matches!(lookup, Lookup::Found(_)) && request.map_or(is_unknown, |request| !request.source.is_vm()) {
            match by_notes(pass, vcenter)? {
                Lookup::Absent => {}
                noted => lookup = noted,
            }
        }
    }
    pass.object.status.possible_clone_tasks.clear();
    match &lookup {
        Lookup::Found(vm) => {
            pass.object.status.vm_ref = Some(vm.object.to_string());
            record::note_found(pass, vm, &vcenter.id()?)?;
        }
        _ => confirm_installation(pass, vcenter)?,
    }
    Ok(lookup)
}

/// The clone request to wait for. Its record and the status may both have been edited away, so a deletion assumes that
/// there was one, and looks for running clones of the template.
fn clone_requested(pass: &VmPass, vcenter: &VCenter) -> Result<Option<record::CloneRequested>> {
    let (object, recorded) = (&pass.object, record::clone_requested(&pass.object));
    let Some(deleted) = object.metadata.deletion_timestamp.filter(|_| recorded.is_none()) else { return Ok(recorded) };
    // If the status shows that a request was sent, it may still be on its way. Otherwise there is no need to wait.
    let at = if object.status.clone_mode.is_some() { deleted } else { Timestamp::UNIX_EPOCH };
    let source = inventory::source(&object.spec.vm, vcenter).and_then(|source| match source {
        Source::Template(template) => Ok(template.object),
        Source::Ovf(_) => inventory::pool(&object.spec.vm, vcenter),
    });
    match source {
        Err(client::Error::Unresolved(_)) => Ok(None),
        source => Ok(Some(record::CloneRequested { at, source: source? })),
    }
}

/// Asks anew which vCenter this is, since any other would truthfully say that it has no such VM.
pub fn confirm_installation(pass: &VmPass, vcenter: &VCenter) -> Result<()> {
    if pass.object.installation().is_none() {
        return Ok(());
    }
    pass.object.check_installation(&vcenter.current_id()?).map_err(Error::OtherInstallation)
}

/// Whether this vCenter has the object's VM. It stores nothing.
pub fn is_in(pass: &VmPass, vcenter: &VCenter) -> Result<bool> {
    let found = by_instance_uuid(pass, vcenter)?;
    found.map_or(Ok(false), |vm| Ok(!matches!(ownership::judge(pass, &vm)?, Ownership::Refused(_))))
}

/// A task does not say which VM it is making, so any clone of the template may be the one whose answer was lost. The
/// set only shrinks, so a template that is never idle does not hold this up for ever.
fn await_possible_clones(pass: &mut VmPass, vcenter: &VCenter, request: &record::CloneRequested) -> Result<()> {
    // A deletion waits longer. A repeated clone is harmless, since vCenter refuses its name, but nothing would remove a
    // clone that arrived after the deletion had ended.
    let margin = if request.source.is_vm() { MAX_PASS_SECONDS } else { DEPLOYMENT_START_SECONDS };
    let grace = REQUEST_TRANSIT_SECONDS + if pass.object.is_deleting() { margin } else { 0 };
    if system::now().duration_since(request.at).as_secs().abs() < grace {
        return Err(tasks::wait_for(pass, Operation::Clone).into());
    }
    let mut running = vcenter.running_creations(&request.source)?;
    let earlier = &pass.object.status.possible_clone_tasks;
    running.retain(|task| earlier.is_empty() || earlier.contains(task));
    if running.is_empty() {
        return Ok(());
    }
    if earlier.is_empty() {
        pass.object.status.possible_clone_tasks = running;
    }
    Err(tasks::wait_for(pass, Operation::Clone).into())
}

/// Tries the recorded reference, the BIOS UUID and the instance UUID, in that order. The name proves least, so it comes
/// last, and can find the VM only for an object that has no BIOS UUID yet.
fn search(pass: &mut VmPass, vcenter: &VCenter, bios_uuid: Option<&str>) -> Result<Lookup> {
    let referenced = by_reference(pass, vcenter)?;
    let is_same = |vm: &Vm| {
        bios_uuid.is_some_and(|uuid| uuid.eq_ignore_ascii_case(&vm.bios_uuid))
            || record::has_instance_uuid(&pass.object, vm)
            || ownership::has_mark(&pass.object, vm)
    };
    let changed = match referenced {
        Some(vm) if is_same(&vm) => return judged(pass, vm, bios_uuid),
        other => other,
    };
    let mut copies = Vec::new();
    let found = match bios_uuid {
        Some(uuid) => by_bios_uuid(pass, vcenter, uuid, &mut copies)?,
        None => None,
    };
    // A BIOS UUID can change, as when a host registers the VM anew after a power failure.
    if let Some(vm) = found.map_or_else(|| by_instance_uuid(pass, vcenter), |vm| Ok(Some(vm)))? {
        return judged(pass, vm, bios_uuid);
    }
    let Some(uuid) = bios_uuid else {
        let was_deployed = record::clone_requested(&pass.object).is_some_and(|request| !request.source.is_vm());
        let Some(vm) = changed.filter(|_| was_deployed) else { return by_name(pass, vcenter) };
        let why = "it was deployed for this machine, but its notes have lost the mark. Delete both it and the Machine";
        return Ok(Lookup::Foreign(Stop::not_owned(format_args!("VM {}", vm.name), why), Box::new(vm)));
    };
    let (vm, problem) = match (changed, copies.into_iter().next()) {
        (Some(vm), _) => (vm, "is where its VM was, but has other UUIDs and is left alone"),
        (_, Some(vm)) => (vm, "has another instance UUID, so it is taken for a copy and left alone"),
        _ => match namesake(pass, vcenter)?.filter(|vm| ownership::has_mark(&pass.object, vm)) {
            Some(vm) => (vm, "has this machine's name and mark, but other UUIDs, and is left alone"),
            None => return Ok(Lookup::Absent),
        },
    };
    Ok(Lookup::Foreign(not_found(uuid).context(format_args!("VM {} {problem}", vm.name)), Box::new(vm)))
}

pub fn not_found(bios_uuid: &str) -> Stop {
    Stop::transient("NotFoundByBIOSUUID", format!("no VM of this machine has BIOS UUID {bios_uuid}"))
}

fn judged(pass: &mut VmPass, vm: Vm, bios_uuid: Option<&str>) -> Result<Lookup> {
    match ownership::judge(pass, &vm)? {
        Ownership::Refused(stop) => Ok(Lookup::Foreign(stop, Box::new(vm))),
        // Store the ID and end the pass, so that the host can block a second object with that ID before the VM is
        // touched.
        Ownership::Likely if bios_uuid.is_none() => {
            record::note_bios_uuid(pass, &vm)?;
            Err(Stop::waiting("NotProvisioned", format!("taking over VM {}", vm.name)).after_seconds(1).into())
        }
        Ownership::Proven | Ownership::Likely => Ok(Lookup::Found(Box::new(vm))),
    }
}

/// Reading by reference saves the call for a search, and also finds a VM that a storage outage hides from searches.
fn by_reference(pass: &VmPass, vcenter: &VCenter) -> Result<Option<Vm>> {
    let reference = pass.object.status.vm_ref.as_deref().and_then(Ref::parse);
    read(pass, vcenter, reference.filter(Ref::is_vm))
}

pub fn by_instance_uuid(pass: &VmPass, vcenter: &VCenter) -> Result<Option<Vm>> {
    for uuid in record::instance_uuids(&pass.object) {
        if let Some(vm) = read(pass, vcenter, vcenter.vm_by_instance_uuid(uuid)?)? {
            return Ok(Some(vm));
        }
    }
    Ok(None)
}

/// Replicas and restored copies share a BIOS UUID, and must not be taken for the VM, least of all once that is gone.
/// Those that are passed over stay in `copies`.
fn by_bios_uuid(pass: &VmPass, vcenter: &VCenter, uuid: &str, copies: &mut Vec<Vm>) -> Result<Option<Vm>> {
    let object = &pass.object;
    for reference in vcenter.vms_by_bios_uuid(uuid)? {
        copies.extend(read(pass, vcenter, Some(reference))?);
    }
    if let Some(own) = copies.iter().position(|vm| record::has_instance_uuid(object, vm)) {
        return Ok(Some(copies.swap_remove(own)));
    }
    let was_seen = object.status.vm_ref.is_some();
    if record::recorded_instance_uuid(object).is_some() || was_seen && object.is_deleting() {
        return Ok(None);
    }
    if was_seen || copies.len() > 1 {
        copies.retain(|vm| vm.name == object.name());
    }
    if copies.len() > 1 {
        let message = format!("several VMs named {} have BIOS UUID {uuid}", object.name());
        return Err(Stop::transient("AmbiguousName", message).into());
    }
    Ok(copies.pop())
}

/// Finds the VM of an object that has lost its records. A name proves nothing, and another management cluster may use
/// the same mark, so the VM must also have been given this Machine's bootstrap data.
fn by_name(pass: &mut VmPass, vcenter: &VCenter) -> Result<Lookup> {
    let Some(vm) = namesake(pass, vcenter)? else { return Ok(Lookup::Absent) };
    if record::has_instance_uuid(&pass.object, &vm)
        || ownership::has_mark(&pass.object, &vm) && ownership::has_bootstrap_data(pass, &vm)?
    {
        return judged(pass, vm, None);
    }
    let message = format!("the folder has another VM named {}, which is left alone", vm.name);
    Ok(Lookup::Foreign(Stop::transient("NameInUse", message), Box::new(vm)))
}

/// Finds what a deployment has made, whatever its name and place are now, and removes a vApp. No search goes by notes,
/// so this reads those of all VMs.
pub fn by_notes(pass: &mut VmPass, vcenter: &VCenter) -> Result<Lookup> {
    let (data, mut own, mut alike) = (ownership::bootstrap_data(pass)?, Vec::new(), None);
    for listed in vcenter.all_vms_and_vapps(&[])? {
        let Some(notes) = Notes::parse(&listed.notes).filter(|notes| notes.have_mark_of(&pass.object)) else {
            continue;
        };
        let has_token = record::instance_uuids(&pass.object).contains(&notes.token);
        if !has_token && !data.as_ref().is_some_and(|data| notes.are_for(data)) {
            continue;
        }
        if !listed.object.is_vm() {
            if has_token || listed.name == pass.object.name() {
                vapp::remove(pass, vcenter, &listed.object)?;
            }
            continue;
        }
        // A copy of a finished VM has its notes, but another instance UUID.
        let vm =
            read(pass, vcenter, Some(listed.object))?.filter(|vm| vm.instance_uuid.eq_ignore_ascii_case(notes.token));
        if has_token { own.extend(vm) } else { alike = alike.or(vm) }
    }
    if let [first, second, ..] = &own[..] {
        let message = format!("VMs {} and {} both have this machine's notes. Delete the copy", first.name, second.name);
        return Err(Stop::transient("AmbiguousName", message).into());
    }
    if let Some(vm) = own.pop() {
        return judged(pass, vm, None);
    }
    // A machine in another management cluster may have the same mark and data, and keep its VM in another folder.
    Ok(alike.map_or(Lookup::Absent, |vm| {
        let message = format!(
            "VM {} has this machine's mark and bootstrap data, but another name or folder, and is left alone. If it is \
             this machine's, name it {} and move it into spec.folder",
            vm.name,
            pass.object.name()
        );
        Lookup::Foreign(Stop::transient("NameInUse", message), Box::new(vm))
    }))
}

fn namesake(pass: &VmPass, vcenter: &VCenter) -> Result<Option<Vm>> {
    match inventory::folder(&pass.object.spec.vm, vcenter) {
        Err(client::Error::Unresolved(_)) => Ok(None),
        folder => read(pass, vcenter, vcenter.vm_in_folder(&folder?, pass.object.name())?),
    }
}

/// A VM without a configuration may be anybody's, so nothing can be concluded until it has one.
fn read(pass: &VmPass, vcenter: &VCenter, reference: Option<Ref>) -> Result<Option<Vm>> {
    let detail = if pass.object.is_deleting() { Detail::Teardown } else { Detail::Operation };
    match reference.map(|reference| vcenter.vm(&reference, detail)).transpose()?.flatten() {
        Some(vm) if vm.bios_uuid.is_empty() => {
            let message = format!(
                "VM {} is still being made, or its files are out of reach. If they are gone for good, remove it from \
                 vCenter's inventory",
                vm.name
            );
            Err(Stop::waiting("VirtualMachineInaccessible", message).after_seconds(10).into())
        }
        other => Ok(other.map(notes::recognize)),
    }
}
