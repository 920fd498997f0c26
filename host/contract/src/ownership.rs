//! Which object holds a server, and which management cluster is in charge of it.
//!
//! The host stamps an object with its home: the management cluster, namespace and name where it first ran. A copy or a
//! restored backup carries that stamp to another place, where it is *blocked*: its plugin is never called for it.

use crate::{Cause, Object, ObjectExt, names};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_descriptor::{Descriptor, Kind, Role, Scope};
use jiff::Timestamp;
use std::fmt;

/// The stamp of an object that has let go of its infrastructure.
pub const ABANDONED: &str = "abandoned";

/// The value of [`names::HOME_ANNOTATION`].
#[derive(Clone, Debug, PartialEq)]
pub enum Stamp {
    Abandoned,
    /// The UID of the management cluster, and `<namespace>/<name>`.
    Home {
        management: String,
        place: String,
    },
    Unreadable,
}

impl Stamp {
    pub fn of(object: &impl ObjectExt) -> Option<Self> {
        let text = object.annotation(names::HOME_ANNOTATION)?;
        let home = || {
            let (management, place) = text.split_once('/')?;
            let place = String::from_utf8(BASE64_STANDARD.decode(place).ok()?).ok()?;
            let (namespace, name) = place.split_once('/')?;
            let is_place = names::is_dns_label(namespace) && name.chars().all(|character| character.is_ascii_graphic());
            is_place.then(|| Self::Home { management: management.to_owned(), place })
        };
        Some(if text == ABANDONED { Self::Abandoned } else { home().unwrap_or(Self::Unreadable) })
    }

    /// The stamp that says that an object is where it belongs. It is encoded, so that a copy made with
    /// `sed s/prod/staging/` does not get a stamp that fits its new place.
    pub fn text(management: &str, object: &impl ObjectExt) -> String {
        format!("{management}/{}", BASE64_STANDARD.encode(place(object)))
    }
}

fn place(object: &impl ObjectExt) -> String {
    format!("{}/{}", object.namespace(), object.name())
}

fn is_stamped_as(object: &impl ObjectExt, original: &impl ObjectExt) -> bool {
    matches!(Stamp::of(object), Some(Stamp::Home { place: stamped, .. }) if stamped == place(original))
}

/// Whether the object is stamped for another namespace or name, and has never been ready.
pub fn is_plain_copy(object: &impl ObjectExt) -> bool {
    matches!(Stamp::of(object), Some(Stamp::Home { .. })) && !is_stamped_as(object, object) && !object.is_provisioned()
}

/// Whether the object is stamped for this very place in another management cluster.
pub fn is_from_elsewhere(object: &impl ObjectExt, here: &str) -> bool {
    matches!(Stamp::of(object), Some(Stamp::Home { management, place: stamped }) if management != here && stamped == place(object))
}

/// Templates are left out, since ClusterClass copies their annotations, and people rename them.
pub fn can_be_blocked(kind: &Kind) -> bool {
    kind.scope == Scope::Namespaced && !kind.kind.ends_with("Template")
}

/// Whether the host stamps this object. A helper that a person wrote stands for no resource of its own, and may be
/// copied freely.
pub fn takes_stamp(plugin: &Descriptor, kind: &Kind, object: &impl ObjectExt) -> bool {
    let is_made_by_plugin = || object.owners().iter().any(|owner| plugin.kind(&owner.kind).is_some());
    let is_holder = kind.role != Role::Helper || kind.unique_id.is_some();
    can_be_blocked(kind) && (is_holder || Stamp::of(object).is_some() || is_made_by_plugin())
}

/// The JSON pointer to a kind's unique ID.
pub fn id_pointer(kind: &Kind) -> Option<String> {
    kind.unique_id.as_ref().map(|path| format!("/{}", path.replace('.', "/")))
}

/// The unique ID at that pointer, in lower case: services take a UUID in either.
pub fn unique_id(object: &impl ObjectExt, pointer: &str) -> Option<String> {
    object.part(pointer).as_str().filter(|id| !id.is_empty()).map(|id| id.trim().to_lowercase())
}

/// The value of [`names::CLAIM_ANNOTATION`]. It means nothing in another management cluster, and does not cover what a
/// later drill restores.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub management: String,
    /// It covers the objects that were created until then.
    pub until: Timestamp,
}

impl Claim {
    /// A Namespace's claim, if this management cluster made it.
    pub fn of(namespace: &impl ObjectExt, here: &str) -> Option<Self> {
        let (management, until) = namespace.annotation(names::CLAIM_ANNOTATION)?.split_once('/')?;
        (management == here).then_some(Self { management: here.to_owned(), until: until.parse().ok()? })
    }

    pub fn covers(&self, object: &impl ObjectExt) -> bool {
        object.created().is_some_and(|created| created <= self.until)
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{:.0}", self.management, self.until)
    }
}

/// Why no export is called for an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub reason: BlockReason,
    pub message: String,
    pub on_deletion: OnDeletion,
}

/// Each is also the reason of the object's `Ready` condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockReason {
    Abandoned,
    Copy,
    Unclaimed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDeletion {
    /// The finalizer is dropped, even during a pause.
    Abandon,
    /// The finalizer is dropped: the object cannot have made anything.
    Release,
    /// It may hold a server, so a person must say what becomes of that.
    Wait,
}

/// What decides whether an object is blocked, besides the object itself.
#[derive(Default)]
pub struct Evidence<'a> {
    /// The UID of this management cluster.
    pub management: &'a str,
    pub claim: Option<Claim>,
    /// The objects of its kind that have its unique ID.
    pub same_id: &'a [Object],
}

/// The first rule that blocks the object. A copy is a copy in any management cluster, so no claim frees it.
pub fn block(object: &impl ObjectExt, evidence: &Evidence) -> Option<Block> {
    let (kind, key) = (object.kind(), names::HOME_ANNOTATION);
    let blocked = |reason, message, on_deletion| Some(Block { reason, message, on_deletion });
    // A copy is made without a status, so one that is provisioned may be the original after all.
    let as_copy = if object.is_provisioned() { OnDeletion::Wait } else { OnDeletion::Release };
    let to_let_go = "To let it go and keep its infrastructure, run capwasm abandon";
    match Stamp::of(object) {
        Some(Stamp::Abandoned) => {
            let message = "it was abandoned, so its infrastructure is left alone, also when it is deleted";
            return blocked(BlockReason::Abandoned, message.to_owned(), OnDeletion::Abandon);
        }
        Some(Stamp::Unreadable) => {
            let message = format!(
                "its annotation {key} cannot be read, so it may be a copy. If it is not, remove that annotation. {to_let_go}"
            );
            return blocked(BlockReason::Copy, message, OnDeletion::Wait);
        }
        Some(Stamp::Home { place: original, .. }) if original != place(object) => {
            let advice = match as_copy {
                OnDeletion::Wait => format!("If it is not a copy, remove that annotation. {to_let_go}"),
                _ => "To make a new one, delete it, and apply it again without annotations and server IDs".to_owned(),
            };
            let message = format!("it is a copy of {kind} {original}, as its annotation {key} shows. {advice}");
            return blocked(BlockReason::Copy, message, as_copy);
        }
        _ => {}
    }
    if let Some(holder) = evidence.same_id.iter().find(|other| holds_against(*other, object)) {
        // Age alone does not show which of two stamped objects is the copy.
        let as_copy = if Stamp::of(object).is_some() && !holder.is_provisioned() { OnDeletion::Wait } else { as_copy };
        let advice = match as_copy {
            OnDeletion::Wait => "Either may be the original: run capwasm abandon for the wrong one",
            _ => "To make a new one, delete it, and apply it again without annotations and server IDs",
        };
        return blocked(
            BlockReason::Copy,
            format!("it names the server of {kind} {}. {advice}", place(holder)),
            as_copy,
        );
    }
    let is_claimed = evidence.claim.as_ref().is_some_and(|claim| claim.covers(object));
    if is_from_elsewhere(object, evidence.management) && !is_claimed {
        let namespace = object.namespace();
        let message = format!(
            "it comes from another management cluster. Once that one has stopped, run capwasm claim --namespace {namespace}. \
             If you only tested the restore and want to keep the servers, run capwasm abandon namespace {namespace}"
        );
        return blocked(BlockReason::Unclaimed, message, OnDeletion::Wait);
    }
    None
}

/// Whether `other` has a right to the server that both name.
fn holds_against(other: &impl ObjectExt, object: &impl ObjectExt) -> bool {
    if other.key() == object.key() || Stamp::of(other) == Some(Stamp::Abandoned) || is_stamped_as(other, object) {
        return false;
    }
    // A machine that is being built, or has just been moved, has only its stamp and its age to show.
    let is_newcomer = !object.is_provisioned() && (Stamp::of(object).is_none() || other.created() <= object.created());
    other.is_provisioned() || (is_newcomer && is_stamped_as(other, other))
}

impl BlockReason {
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}

impl Block {
    /// The block of an object without a stamp, whose InfraMachine or InfraCluster has this one.
    pub fn inherited(self, from: &impl ObjectExt, object: &impl ObjectExt) -> Self {
        let may_hold = self.on_deletion == OnDeletion::Release && object.is_provisioned();
        Self {
            reason: self.reason,
            message: format!("{} {} is blocked: {}", from.kind(), from.name(), self.message),
            on_deletion: if may_hold { OnDeletion::Wait } else { self.on_deletion },
        }
    }

    pub fn cause(&self) -> Cause {
        Cause::new(&self.reason.name(), &self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merge::applied;
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    const CREATED: &str = "2030-01-01T12:00:00Z";

    fn machine(namespace: &str, name: &str) -> Value {
        json!({"kind": "Toy", "metadata": {"namespace": namespace, "name": name, "creationTimestamp": CREATED}})
    }

    fn with_stamp(object: &Value, stamp: &str) -> Value {
        applied(object, &json!({"metadata": {"annotations": {names::HOME_ANNOTATION: stamp}}}))
    }

    fn at_home(object: &Value) -> Value {
        with_stamp(object, &Stamp::text("here", object))
    }

    fn provisioned(object: &Value) -> Value {
        applied(object, &json!({"status": {"ready": true}}))
    }

    fn judge(object: &Value, same_id: &[Value]) -> Option<(String, OnDeletion)> {
        let found = block(
            object,
            &Evidence { management: "here", claim: None, same_id: &Vec::from_iter(same_id.iter().map(Object::of)) },
        );
        found.map(|block| (block.cause().reason, block.on_deletion))
    }

    fn copy(on_deletion: OnDeletion) -> Option<(String, OnDeletion)> {
        Some(("Copy".to_owned(), on_deletion))
    }

    #[test]
    fn a_stamp_that_names_another_place_makes_a_copy_and_names_the_original() {
        let original = machine("prod", "m1");
        assert_eq!([judge(&original, &[]), judge(&at_home(&original), &[])], [None, None]);
        for (management, other) in [("here", machine("staging", "m1")), ("there", machine("prod", "m2"))] {
            let other = with_stamp(&other, &Stamp::text(management, &original));
            assert_eq!(judge(&other, &[]), copy(OnDeletion::Release));
            assert_eq!(judge(&provisioned(&other), &[]), copy(OnDeletion::Wait));
            assert!(block(&other, &Evidence::default()).unwrap().message.contains("copy of Toy prod/m1"));
        }
    }

    #[test]
    fn a_stamp_that_was_mangled_blocks_and_holds_the_deletion() {
        for stamp in ["", "here", "here/prod/m1", "here/cHJvZA==", "Abandoned"] {
            assert_eq!(judge(&with_stamp(&machine("prod", "m1"), stamp), &[]), copy(OnDeletion::Wait), "{stamp}");
        }
    }

    #[test]
    fn of_two_objects_with_one_id_the_established_one_holds_the_server() {
        let (original, other) = (at_home(&machine("prod", "m1")), machine("tenant", "x"));
        for (original, other) in [
            (provisioned(&original), other.clone()),
            (provisioned(&original), at_home(&other)),
            (original.clone(), other.clone()),
        ] {
            let both = [original.clone(), other.clone()];
            assert_eq!([judge(&original, &both), judge(&other, &both)], [None, copy(OnDeletion::Release)]);
        }
    }

    #[test]
    fn of_two_stamped_objects_without_a_status_the_older_holds_the_server_and_the_other_waits() {
        let later =
            applied(&machine("tenant", "x"), &json!({"metadata": {"creationTimestamp": "2030-01-02T00:00:00Z"}}));
        let both = [at_home(&machine("prod", "m1")), at_home(&later)];
        assert_eq!(both.each_ref().map(|one| judge(one, &both)), [None, copy(OnDeletion::Wait)]);
    }

    #[test]
    fn two_provisioned_objects_with_one_id_both_wait_until_one_is_abandoned() {
        let both = [machine("prod", "m1"), machine("staging", "m1")].map(|object| provisioned(&object));
        assert_eq!(both.each_ref().map(|one| judge(one, &both)), [copy(OnDeletion::Wait), copy(OnDeletion::Wait)]);
        let abandoned = with_stamp(&both[1], ABANDONED);
        assert_eq!(judge(&abandoned, &both), Some(("Abandoned".to_owned(), OnDeletion::Abandon)));
        assert_eq!(judge(&both[0], &[abandoned]), None);
    }

    #[test]
    fn a_copy_that_was_restored_with_its_status_does_not_block_its_original() {
        let original = provisioned(&at_home(&machine("prod", "m1")));
        assert_eq!(judge(&original, &[applied(&original, &machine("staging", "m1"))]), None);
    }

    #[test]
    fn a_claim_covers_only_what_this_management_cluster_had_when_it_was_made() {
        let restored = with_stamp(&machine("prod", "m1"), &Stamp::text("there", &machine("prod", "m1")));
        let reason = |claim: &str| {
            let namespace = json!({"metadata": {"annotations": {names::CLAIM_ANNOTATION: claim}}});
            let evidence = Evidence { management: "here", claim: Claim::of(&namespace, "here"), same_id: &[] };
            block(&restored, &evidence).map(|block| (block.cause().reason, block.on_deletion))
        };
        let claim = Claim { management: "here".to_owned(), until: CREATED.parse().unwrap() };
        assert_eq!(reason(&claim.to_string()), None);
        for claim in ["", "here/soon", "there/2031-01-01T00:00:00Z", "here/2030-01-01T11:59:59Z"] {
            assert_eq!(reason(claim), Some(("Unclaimed".to_owned(), OnDeletion::Wait)), "{claim}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_stamp_is_read_as_it_was_written(uid in "[0-9a-f-]{36}", namespace in "[a-z0-9]{1,63}", name in "[a-z0-9.-]{1,253}") {
            let object = machine(&namespace, &name);
            let expected = Stamp::Home { management: uid.clone(), place: format!("{namespace}/{name}") };
            prop_assert_eq!(Stamp::of(&with_stamp(&object, &Stamp::text(&uid, &object))), Some(expected));
        }
    }
}
