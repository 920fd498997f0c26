//! Finds a machine's VM. An ID proves nothing, since Proxmox hands a freed one out again at once. The UUID decides, and
//! the mark must not gainsay it.

use crate::client::{Client, Task, VALID_IDS, Vm};
use crate::{Origin, VmHolder, inventory::Inventory, notes, power, record, tasks};
use capwasm_sdk::{Marked, prelude::*};
use std::ops::ControlFlow;

pub const VM_GONE: &str = "VMGone";
pub const NAME_IN_USE: &str = "NameInUse";
/// No list shows a VM's UUID, so each takes a request.
const MAX_VMS_SEARCHED: usize = 200;

/// What holds the machine's VM ID, or its name.
pub enum Found {
    Own(Vm),
    Nothing,
    Foreign,
    /// Another's VM as far as can be told, but with the machine's name or mark. A deletion says that it stays.
    Lookalike(Stop, Vm),
    /// A VM that has the machine's mark or UUID, or seems half made for it, and cannot be taken for its own. Neither it
    /// nor its files are touched, and no other is made.
    Disputed(Stop, Vm),
    /// A guest that these credentials may not look at, and so may be the machine's.
    Hidden(Stop),
}

/// The machine's VM. If the machine has never had one, this calls `create` with the installation, and with whether
/// another guest has the machine's ID.
pub fn find_or_create<M: VmHolder>(
    pass: &mut Pass<M>,
    proxmox: &M::Connection,
    create: impl FnOnce(&mut Pass<M>, &str, bool) -> Result<Vm>,
) -> Result<Vm> {
    let found = match find(pass, proxmox) {
        Ok(Found::Own(vm)) => return Ok(vm),
        Err(stop) if stop.cause == Cause::CredentialsRejected => return Err(stop),
        found => found,
    };
    // Whatever else was found means nothing in another installation.
    let installation = M::installation(&pass.object, proxmox)?;
    match (found?, pass.object.provider_id()) {
        (Found::Hidden(why) | Found::Disputed(why, _), _) => Err(why),
        (_, Some(provider_id)) => {
            let message = format!("Proxmox no longer has the VM {provider_id}; delete the Machine to replace it");
            Err(Stop::permanent(VM_GONE, message))
        }
        (found, None) => create(pass, &installation, !matches!(found, Found::Nothing)),
    }
}

/// The last look before a VM is asked for. It breaks with the machine's own, if that turns up under its name.
/// `taken_id` is an ID that the user has chosen and another guest has.
pub fn look_before_creating<M: VmHolder>(
    pass: &Pass<M>,
    proxmox: &M::Connection,
    taken_id: Option<u64>,
) -> Result<ControlFlow<Vm, Inventory>> {
    // Machines take turns from here to the request that claims the ID, so that each sees the choices of the others.
    lock::acquire(&cache::key(&["create", proxmox.as_ref().base_url()]))?;
    match (search(pass, proxmox)?, taken_id) {
        ((Found::Nothing, inventory), None) => Ok(ControlFlow::Continue(inventory)),
        ((Found::Nothing, _), Some(id)) => Err(id_in_use::<M>(id)),
        ((Found::Own(vm), _), _) => Ok(ControlFlow::Break(vm)),
        ((Found::Disputed(why, _), _), _) => Err(why),
        _ => Err(Stop::waiting(NAME_IN_USE, format!("qemu {} already exists", pass.object.name())).after_seconds(30)),
    }
}

pub fn id_in_use<M: VmHolder>(id: u64) -> Stop {
    Stop::waiting("VMIDInUse", format!("{}: another guest has the ID {id}", M::ID_FIELD)).after_seconds(30)
}

pub fn find<M: VmHolder>(pass: &Pass<M>, proxmox: &M::Connection) -> Result<Found> {
    let machine = &pass.object;
    // Somebody has changed the ID since the VM was asked for.
    if let Some(id) = record::requested_id(machine).filter(|&id| Some(id) != M::vm_id(machine))
        && let Found::Own(vm) = find_by_id(machine, proxmox, id)?
    {
        return Ok(Found::Own(vm));
    }
    match (M::vm_id(machine), machine.provider_id()) {
        (Some(id), _) if VALID_IDS.contains(&id) => find_by_id(machine, proxmox, id),
        (Some(id), Some(_)) => Err(Stop::invalid_spec(M::ID_FIELD, format!("no VM can have the ID {id}"))),
        (None, Some(_)) => find_without_id(pass, proxmox),
        (_, None) => Ok(Found::Nothing),
    }
}

/// For a machine without a provider ID: searches the live nodes, and returns what they hold too.
pub fn search<M: VmHolder>(pass: &Pass<M>, proxmox: &M::Connection) -> Result<(Found, Inventory)> {
    let machine = &pass.object;
    let may_have_forgotten = record::may_have_forgotten(pass)?;
    if may_have_forgotten {
        wait_for_unclaimed_creations(pass, proxmox)?;
    }
    let inventory = Inventory::take(proxmox.as_ref())?;
    let found = find_by_name(machine, proxmox, &inventory)?;
    // A node that fails to answer once is no reason to forget what was begun there.
    let is_needed = |node: &&str| may_have_forgotten || M::node(machine) == Some(node);
    let silent = inventory.silent().find(is_needed);
    let may_have_made_one = M::vm_id(machine).is_none() && record::may_be_out_of_date(machine);
    let offline = inventory.offline().find(|&node| may_have_made_one && M::node(machine) == Some(node));
    match silent.or(offline).map(out_of_sight) {
        Some(stop) if !matches!(found, Found::Own(_)) => Err(stop),
        _ => Ok((found, inventory)),
    }
}

fn find_by_name<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, inventory: &Inventory) -> Result<Found> {
    let mut found = Found::Nothing;
    for (node, id) in inventory.vms_named(machine.name()) {
        match judge(machine, proxmox, proxmox.as_ref().vm(node, id)?)? {
            own @ Found::Own(_) => return Ok(own),
            Found::Foreign if !matches!(found, Found::Nothing) => {}
            _ if matches!(found, Found::Disputed(..)) => {}
            other => found = other,
        }
    }
    Ok(found)
}

/// For a machine that has had a VM, and has lost its ID. Only the node where that last was is waited for, or
/// one dead node would hold up every such machine for ever.
fn find_without_id<M: VmHolder>(pass: &Pass<M>, proxmox: &M::Connection) -> Result<Found> {
    let inventory = Inventory::take(proxmox.as_ref())?;
    let last_node = record::last_node(pass)?;
    let found = match find_by_name(&pass.object, proxmox, &inventory)? {
        own @ Found::Own(_) => own,
        other => find_renamed(&pass.object, proxmox, &inventory, last_node.as_deref())?.unwrap_or(other),
    };
    let unseen =
        inventory.silent().chain(inventory.offline().filter(|&node| Some(node) == last_node.as_deref())).next();
    match unseen {
        Some(node) if !matches!(found, Found::Own(_)) => Err(out_of_sight(node)),
        _ => Ok(found),
    }
}

/// Looks for the machine's UUID under other names. Only the ID that it asked for tells its VM from a restored copy.
fn find_renamed<M: VmHolder>(
    machine: &Object<M>,
    proxmox: &M::Connection,
    inventory: &Inventory,
    last_node: Option<&str>,
) -> Result<Option<Found>> {
    let (uuid, last_id) = (record::uuid(machine), record::last_requested_id(machine));
    let mut others = Vec::from_iter(inventory.vms().filter(|(_, guest)| guest.name != machine.name()));
    others.sort_by_key(|&(node, guest)| (Some(guest.id) != last_id, Some(node) != last_node, guest.id));
    for &(node, guest) in others.iter().take(MAX_VMS_SEARCHED) {
        let (vm, has_last_id) = (proxmox.as_ref().vm(node, guest.id)?, Some(guest.id) == last_id);
        if vm.config.uuid().as_ref() != Some(&uuid) && !(has_last_id && notes::judge(machine, &vm) == Marked::Own) {
            continue;
        }
        return Ok(Some(match judge(machine, proxmox, vm)? {
            Found::Own(vm) if !has_last_id => {
                let why = format!("it has the machine's UUID but not its name, and {} is not set", M::ID_FIELD);
                Found::Disputed(Stop::not_owned(&vm, why), vm)
            }
            found => found,
        }));
    }
    if machine.is_deleting() && others.len() > MAX_VMS_SEARCHED {
        let message =
            format!("there are too many VMs to read, so the one with the UUID {uuid} stays if it was renamed");
        log::warning_event("VMsSkipped", &message);
    }
    Ok(None)
}

fn out_of_sight(node: &str) -> Stop {
    Stop::transient("NodeUnreachable", format!("the VM may be on {node}, which does not answer"))
}

fn find_by_id<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, id: u64) -> Result<Found> {
    let client = proxmox.as_ref();
    if let Some(vm) = M::node(machine).map(|node| client.try_vm(node, id)).transpose()?.flatten() {
        return judge(machine, proxmox, vm);
    }
    if client.is_id_free(id)? {
        return Ok(Found::Nothing);
    }
    match client.guests()?.into_iter().find(|guest| guest.id == id) {
        Some(guest) if guest.kind == "lxc" => Ok(Found::Foreign),
        Some(guest) => judge(machine, proxmox, client.vm(&guest.node, id)?),
        None => explain_hidden(machine, proxmox, id),
    }
}

fn judge<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, vm: Vm) -> Result<Found> {
    let (uuid, has_run) = (record::uuid(machine), machine.provider_id().is_some());
    let has_uuid = vm.config.uuid().as_ref() == Some(&uuid) || (!has_run && notes::is_fresh_clone(&vm, &uuid));
    let other_uuid = || Stop::not_owned(&vm, format!("its SMBIOS UUID is not {uuid}"));
    let marked = notes::judge(machine, &vm);
    // Others may be cloning a template, whatever it once was.
    let is_barred = vm.config.is_template() && !(marked == Marked::Own && M::asks_for_template(&machine.spec));
    // The first arm that fits wins. A template is ruled out before its mark or UUID can make it the machine's, and a
    // twin's VM before its UUID can. A VM that is still being made is waited for before it can be called another's.
    Ok(match marked {
        _ if is_barred && has_uuid => Found::Disputed(Stop::not_owned(&vm, "it is a template"), vm),
        Marked::Own if has_uuid => Found::Own(vm),
        Marked::Own if has_run => Found::Disputed(other_uuid(), vm),
        Marked::Own => Found::Lookalike(other_uuid(), vm),
        Marked::Other(holder) if has_uuid => Found::Disputed(Stop::marked_for(&vm, &holder), vm),
        Marked::Unmarked if has_uuid && belongs_to_a_twin(machine, &vm)? => {
            Found::Disputed(Stop::not_owned(&vm, "the ProxmoxMachine of that name has the same UUID"), vm)
        }
        Marked::Unmarked if has_uuid => Found::Own(vm),
        Marked::Unmarked if !is_barred && seems_half_made(machine, proxmox, &vm)? => {
            judge_half_made(machine, proxmox, vm)
        }
        // Until such a task ends, the configuration does not say whose VM it is.
        _ if matches!(vm.config.get("lock"), Some("create" | "clone")) => return Err(being_created(machine, vm.id)),
        Marked::Unmarked if vm.config.get("name") == Some(machine.name()) => Found::Lookalike(other_uuid(), vm),
        _ => Found::Foreign,
    })
}

fn being_created<M: VmHolder>(machine: &Object<M>, id: u64) -> Stop {
    tasks::await_creation(machine, format!("VM {id} is being created"))
}

/// Both upstream providers store the provider ID by the time that a VM runs.
fn seems_half_made<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, vm: &Vm) -> Result<bool> {
    Ok(record::settled_uuid(machine).is_none()
        && M::vm_id(machine) == Some(vm.id)
        && vm.config.get("name") == Some(machine.name())
        && vm.config.uuid().is_some()
        && M::resembles_upstreams(machine, proxmox, vm)
        && proxmox.as_ref().state(vm)? == power::STOPPED)
}

/// Anybody can write an ID and a name into a spec, so they suffice only for those who could reach the VM with their own
/// credentials anyway. The message must not give the VM's UUID away, since that is the proof it asks for.
fn judge_half_made<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, vm: Vm) -> Found {
    if M::has_local_secret(proxmox) || M::is_noted_by_upstream(machine, &vm) {
        return Found::Own(vm);
    }
    let why = format!(
        "it has no mark, and with a Secret from another namespace its ID and name do not show whose it is. \
         If it is this machine's, put its SMBIOS UUID into the machine's annotation {}",
        record::UUID_ANNOTATION
    );
    Found::Disputed(Stop::not_owned(&vm, why), vm)
}

/// A race in an upstream provider can give two machines one UUID. The VM then belongs to the one whose name it has.
fn belongs_to_a_twin<M: VmHolder>(machine: &Object<M>, vm: &Vm) -> Result<bool> {
    let Some(name) = vm.config.get("name").filter(|&name| name != machine.name()) else { return Ok(false) };
    let namesake = Api::<M>::local().cached().get(&name.to_lowercase())?;
    Ok(namesake.is_some_and(|other| {
        other.name() != machine.name() && record::settled_uuid(&other) == record::settled_uuid(machine)
    }))
}

fn creations(client: &Client) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for node in client.online_nodes()? {
        tasks.extend(client.running_tasks(&node)?);
    }
    tasks.retain(|task| matches!(task.kind.as_str(), "qmcreate" | "qmclone"));
    Ok(tasks)
}

/// Waits for any task that may be making that VM. A clone's task is named after its template, not after the new VM.
pub fn wait_for_creation<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, id: u64) -> Result<()> {
    let may_be_its_clone = |task: &Task| matches!(M::origin(&machine.spec), Origin::Template(id) if id.is_none_or(|id| task.subject == id.to_string()));
    let may_make_it =
        |task: &Task| if task.kind == "qmclone" { may_be_its_clone(task) } else { task.subject == id.to_string() };
    if creations(proxmox.as_ref())?.iter().any(may_make_it) { Err(being_created(machine, id)) } else { Ok(()) }
}

/// A VM has no name until its task ends, so a machine that has lost its ID waits for each that no neighbour claims.
fn wait_for_unclaimed_creations<M: VmHolder>(pass: &Pass<M>, proxmox: &M::Connection) -> Result<()> {
    let (mut ids, mut upids) = (Vec::new(), Vec::new());
    for mut neighbour in record::neighbours(pass)? {
        ids.extend(M::vm_id(&neighbour).filter(|_| record::is_on_its_way(&neighbour)));
        upids.extend(M::tracker(&mut neighbour.status).task.take().map(|task| task.id));
    }
    // A clone's task is named after its template, so only the record of that very task tells whose it is.
    let is_claimed = |task: &Task| match task.kind.as_str() {
        "qmclone" => upids.contains(&task.upid.clone().into()),
        _ => task.subject.parse().is_ok_and(|id| ids.contains(&id)),
    };
    if creations(proxmox.as_ref())?.iter().all(is_claimed) {
        return Ok(());
    }
    Err(tasks::await_creation(&pass.object, "a VM that may be this machine's is being created"))
}

/// A token that is limited to a pool sees a new VM only once its task has ended, and never the VMs of others.
fn explain_hidden<M: VmHolder>(machine: &Object<M>, proxmox: &M::Connection, id: u64) -> Result<Found> {
    let client = proxmox.as_ref();
    if let Some(pool) = M::pool(&machine.spec, proxmox).filter(|_| machine.provider_id().is_none()) {
        wait_for_creation(machine, proxmox, id)?;
        if client.guests()?.iter().any(|guest| guest.id == id) {
            return Err(being_created(machine, id));
        }
        if client.has_privilege(&format!("/pool/{pool}"), "VM.Audit")? {
            return Ok(Found::Foreign);
        }
    }
    let message = format!("a guest has the ID {id}, but the credentials lack VM.Audit on it");
    Ok(Found::Hidden(Stop::transient("PrivilegeMissing", message)))
}
