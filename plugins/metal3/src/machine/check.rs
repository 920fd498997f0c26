//! What `capwasm check` looks at in a machine.

use super::choice::Search;
use super::{MachinePass, selector};
use crate::api::data::Metal3DataTemplate;
use crate::api::host::{self, BareMetalHost, Host};
use crate::api::machine::{Image, host_name};
use crate::api::name_in;
use crate::data::check::Trial;
use crate::names::HOST_ANNOTATION;
use capwasm_sdk::{Checklist, prelude::*};
use std::collections::{BTreeMap, BTreeSet};

const SELECTOR: &str = "spec.hostSelector";
const DATA_TEMPLATE: &str = "spec.dataTemplate.name";
/// Those from which Ironic fetches an image to write.
const SCHEMES: [&str; 4] = ["http", "https", "file", "oci"];
const DIGEST_LENGTHS: [(&str, usize); 3] = [("md5", 32), ("sha256", 64), ("sha512", 128)];

pub fn run(pass: &MachinePass, list: &mut Checklist) -> Result<()> {
    let spec = &pass.object.spec;
    // A live ISO or a custom step leaves the image to something else.
    let is_written = |image: &&Image| image.disk_format.as_deref() != Some("live-iso") && spec.custom_deploy.is_none();
    if let Some(image) = spec.image.as_ref().filter(is_written) {
        image_faults(image).for_each(|(field, fault)| list.mistake(format_args!("spec.image.{field}"), fault));
    }
    let template = data_template(pass, list)?;
    let mut trial = template.as_ref().map(|template| Trial::new(template, pass)).transpose()?;
    let try_out = |host| {
        if let Some(trial) = &mut trial {
            trial.render_for(host);
        }
    };
    match host_name(&pass.object) {
        Some(name) => named_host(pass, name, list)?.into_iter().for_each(try_out),
        None => selected_hosts(pass, list, try_out)?,
    }
    if let Some(trial) = trial {
        trial.report(DATA_TEMPLATE, list);
    }
    Ok(())
}

fn image_faults(image: &Image) -> impl Iterator<Item = (&'static str, String)> {
    let scheme = image.url.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase()).unwrap_or_default();
    let url =
        (!SCHEMES.contains(&scheme.as_str())).then(|| format!("its scheme must be one of {}", SCHEMES.join(", ")));
    let (checksum, algorithm) = (&image.checksum, image.checksum_type.as_deref());
    let mut lengths = DIGEST_LENGTHS.iter().filter(|(name, _)| algorithm.is_none_or(|given| given == *name));
    let is_digest =
        checksum.bytes().all(|byte| byte.is_ascii_hexdigit()) && lengths.any(|&(_, length)| length == checksum.len());
    let is_usable = is_digest || checksum.contains("://") || scheme == "oci";
    let algorithm = algorithm.unwrap_or("md5, sha256 or sha512");
    let checksum = (!is_usable).then(|| format!("it is neither a URL nor a valid {algorithm} checksum"));
    [("url", url), ("checksum", checksum)].into_iter().filter_map(|(field, fault)| Some((field, fault?)))
}

fn data_template(pass: &MachinePass, list: &mut Checklist) -> Result<Option<Object<Metal3DataTemplate>>> {
    let Some(name) = name_in(&pass.object.spec.data_template) else { return Ok(None) };
    let templates = Api::<Metal3DataTemplate>::local();
    let Some(template) = templates.get(name)? else {
        list.unknown(DATA_TEMPLATE, Metal3DataTemplate::KIND, name, templates.list("")?.iter().map(Object::name));
        return Ok(None);
    };
    list.attempt(DATA_TEMPLATE, crate::data::require_for_cluster(&template, &pass.cluster_name()?))?;
    Ok(Some(template))
}

/// A host that the user has named is taken in any state.
fn named_host(pass: &MachinePass, name: &str, list: &mut Checklist) -> Result<Option<Host>> {
    let (field, hosts) = (format!("metadata.annotations[{HOST_ANNOTATION}]"), Api::<BareMetalHost>::local());
    let Some(host) = hosts.get(name)? else {
        let names: Result<Vec<_>> = hosts.scan("")?.map(|host| Ok(host?.metadata.name)).collect();
        list.unknown(field, BareMetalHost::KIND, name, names?);
        return Ok(None);
    };
    if let Some(rival) = host::rival(&host, &pass.cluster()?).filter(|_| !host.spec.is_consumed_by(&pass.object)) {
        list.mistake(field, rival);
    }
    Ok(Some(host))
}

/// Hands over each host that the machine could get, and says why if there is none.
fn selected_hosts(pass: &MachinePass, list: &mut Checklist, mut each: impl FnMut(Host)) -> Result<()> {
    let given = pass.object.spec.host_selector.clone().unwrap_or_default();
    for (index, term) in given.match_expressions.iter().enumerate() {
        if let Err(why) = selector::test(term) {
            list.mistake(format_args!("{SELECTOR}.matchExpressions[{index}]"), why);
        }
    }
    let (Ok(selector), cluster) = (selector::from_spec(Some(&given)), pass.cluster()?) else { return Ok(()) };
    let mut search = Search::new(&pass.object, &cluster, selector, None);
    let (mut labels, mut has_any) = (BTreeMap::<String, BTreeSet<String>>::new(), false);
    for host in Api::<BareMetalHost>::local().scan("")? {
        let host = host?;
        for (key, value) in host.metadata.labels.clone() {
            labels.entry(key).or_default().insert(value);
        }
        if search.could_take(&host) {
            has_any = true;
            each(host);
        }
    }
    if has_any {
        return Ok(());
    }
    let mut are_all_known = true;
    for (key, value) in &given.match_labels {
        let field = format!("{SELECTOR}.matchLabels");
        are_all_known &= list.among(&field, "BareMetalHost with the label", key, labels.keys())
            && list.among(&field, &format!("BareMetalHost whose label {key} is"), value, &labels[key]);
    }
    if are_all_known {
        let (namespace, why) = (pass.object.namespace(), search.why_none());
        list.mistake(SELECTOR, format_args!("no BareMetalHost in namespace {namespace} can be taken: {why}"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_needs_a_scheme_that_can_be_fetched_and_a_checksum_of_its_algorithm() {
        let (md5, sha256) = ("0a".repeat(16), "0A".repeat(32));
        for (url, checksum, algorithm, expected) in [
            ("HTTPS://a.test/i", sha256.as_str(), Some("sha256"), &[][..]),
            ("file:///i", &md5, None, &[]),
            ("http://a.test/i", "http://a.test/i.sum", Some("sha512"), &[]),
            ("oci://a.test/i", "any", None, &[]),
            ("http://a.test/i", &md5, Some("sha256"), &["checksum"]),
            ("htp://a.test/i", &"g".repeat(32), None, &["url", "checksum"]),
            ("/images/i", &sha256, None, &["url"]),
        ] {
            let (url, checksum, checksum_type) = (url.into(), checksum.into(), algorithm.map(str::to_owned));
            let image = Image { url, checksum, checksum_type, disk_format: None };
            assert_eq!(Vec::from_iter(image_faults(&image).map(|(field, _)| field)), expected, "{image:?}");
        }
    }
}
