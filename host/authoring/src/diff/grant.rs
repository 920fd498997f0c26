//! Permissions and settings, judged by the host's own rules for grants.

use super::{Change, Concern, Edit, Section, added_and_removed, differing, paired, transition};
use capwasm_contract::LoadError;
use capwasm_descriptor::{Descriptor, EndpointRequest};
use capwasm_grant::{Endpoint, Grant, GrantSpec, Scheme};
use serde_json::json;

pub fn compare(old: &Descriptor, new: &Descriptor, granted: &GrantSpec, changes: &mut Vec<Change>) {
    let mut permissions = Section::new("Permissions", changes);
    endpoints(old, new, granted, &mut permissions);
    rules(old, new, granted, &mut permissions);
    grantability(new, granted, &mut permissions);
    settings(old, new, granted, &mut Section::new("Settings", changes));
}

fn endpoints(old: &Descriptor, new: &Descriptor, granted: &GrantSpec, section: &mut Section) {
    let (old, new) = (&old.permissions.endpoints, &new.permissions.endpoints);
    // Where the operator supplies the URL, only a further request shows that there is a further service.
    let unnamed = |requests: &[EndpointRequest]| requests.iter().filter(|request| request.url.is_none()).count();
    let is_listed = |asked: Endpoint| {
        let usual_port = if asked.scheme == Scheme::Http { 80 } else { 443 };
        granted.endpoints.iter().any(|Endpoint { scheme, host, port, .. }| {
            (*scheme, host, port.or(Some(usual_port))) == (asked.scheme, &asked.host, asked.port)
        })
    };
    for (edit, EndpointRequest { description, url }) in added_and_removed(old, new) {
        let is_new = match url {
            Some(url) => {
                old.iter().all(|earlier| earlier.url.as_ref() != Some(url))
                    && !Endpoint::for_url(url).is_ok_and(is_listed)
            }
            None => unnamed(new) > unnamed(old),
        };
        let concern = Concern::NeedsGrant("requests to it fail unless spec.endpoints covers it".to_owned());
        let url = url.as_ref().map(|url| format!(" ({url})")).unwrap_or_default();
        section.note(edit, format!("endpoint: {description}{url}"), (edit == Edit::Added && is_new).then_some(concern));
    }
}

/// Each is shown as the line that `status.missingPermissions` would have.
fn rules(old: &Descriptor, new: &Descriptor, granted: &GrantSpec, section: &mut Section) {
    let asked = |plugin: &Descriptor| {
        GrantSpec { kinds: GrantSpec::requested_by(plugin).kinds, ..GrantSpec::default() }.missing(plugin)
    };
    let missing = granted.missing(new);
    for (edit, line) in added_and_removed(&asked(old), &asked(new)) {
        let concern = Concern::NeedsGrant("the new file runs, but calls that need this fail as NotGranted".to_owned());
        section.note(edit, line, (edit == Edit::Added && missing.contains(line)).then_some(concern));
    }
    let reads = |plugin: &Descriptor| GrantSpec::default().missing_reads(plugin);
    for (edit, line) in added_and_removed(&reads(old), &reads(new)) {
        section.note(edit, line, None);
    }
}

/// What keeps the new file from starting, other than kinds and settings, which have lines of their own.
fn grantability(new: &Descriptor, granted: &GrantSpec, section: &mut Section) {
    let asked = GrantSpec::requested_by(new);
    let kept = GrantSpec { kinds: asked.kinds.clone(), settings: asked.settings.clone(), ..granted.clone() };
    let refusals = [("under the present grant", kept), ("under a grant of all that it asks for", asked)];
    for (what, spec) in refusals {
        if let Err(LoadError { reason, message }) = Grant::new(spec, new) {
            section.note(Edit::Changed, what, Some(Concern::Refused(format!("{reason}: {message}"))));
        }
    }
}

fn settings(old: &Descriptor, new: &Descriptor, granted: &GrantSpec, section: &mut Section) {
    for (name, pair) in paired(&old.settings, &new.settings, |setting| setting.name.as_str()) {
        let value = granted.settings.get_key_value(name).map(|(name, value)| (name.clone(), value.clone()));
        let alone = GrantSpec { settings: value.into_iter().collect(), ..GrantSpec::default() };
        let mut refusal = alone
            .settings_for(new)
            .err()
            .filter(|_| !alone.settings.is_empty())
            .map(|LoadError { reason, message }| Concern::NeedsGrant(format!("{reason} until then: {message}")));
        match pair {
            (Some(old), Some(new)) => {
                // Last first, so that a refusal goes with `values`.
                for (field, old, new) in Vec::from_iter(differing(&json!(old), &json!(new))).into_iter().rev() {
                    section.note(Edit::Changed, format!("{name}: {}", transition(field, old, new)), refusal.take());
                }
            }
            (None, Some(new)) => {
                section.note(Edit::Added, format!("{name} = {:?}: {}", new.default, new.description), refusal);
            }
            (_, None) => section.note(Edit::Removed, name, refusal),
        }
    }
}
