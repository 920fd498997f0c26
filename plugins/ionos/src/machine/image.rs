//! The image of a machine's boot volume.

use super::{MachinePass, Site};
use crate::api::{ImageSelector, ImageSource, ResolutionPolicy};
use crate::client::{Image, Label, serves};
use capwasm_sdk::prelude::*;
use std::collections::BTreeMap;

pub const FIELD: &str = "spec.disk.image";

/// Its ID.
pub fn resolve(pass: &mut MachinePass, site: &Site) -> Result<String> {
    match pass.object.spec.disk.image.clone() {
        ImageSource { id: Some(id), .. } if !id.is_empty() => Ok(id),
        ImageSource { selector: Some(selector), .. } => select(pass, site, &selector),
        _ => Err(Stop::invalid_spec(FIELD, "needs an id or a selector")),
    }
}

fn select(pass: &mut MachinePass, site: &Site, selector: &ImageSelector) -> Result<String> {
    let version = selector.use_machine_version.then(|| machine_version(pass)).transpose()?;
    let (cloud, location) = (site.datacenter.cloud, site.location(pass)?);
    let mut images = Vec::new();
    for id in labelled(&cloud.labels()?, &selector.match_labels) {
        images.extend(cloud.image(id)?.filter(|image| serves(&image.properties.location, &location)));
    }
    if let Some(version) = &version {
        keep_version(&mut images, version);
    }
    let wanted =
        format!("those labels{}", version.map(|version| format!(" and {version} in its name")).unwrap_or_default());
    if images.len() > 1 && selector.resolution_policy == ResolutionPolicy::Exact {
        let message = format!("{FIELD}.selector: each of {} images in {location} has {wanted}", images.len());
        return Err(Stop::transient("AmbiguousImage", message));
    }
    let newest = images.into_iter().max_by_key(|image| image.metadata.created_date).map(|image| image.id);
    newest.ok_or_else(|| {
        Stop::transient("ImageNotFound", format!("{FIELD}.selector: no image in {location} has {wanted}"))
    })
}

fn machine_version(pass: &MachinePass) -> Result<String> {
    let version = pass.machine()?.spec.version.filter(|version| !version.is_empty());
    let field = format!("{FIELD}.selector.useMachineVersion");
    version.ok_or_else(|| Stop::invalid_spec(field, "the Machine has no spec.version"))
}

/// The IDs of the images that have every wanted label.
fn labelled<'a>(labels: &'a [Label], wanted: &BTreeMap<String, String>) -> Vec<&'a str> {
    let mut matches = BTreeMap::<&str, usize>::new();
    for label in labels {
        if label.resource_type == "image" && wanted.get(&label.key) == Some(&label.value) {
            *matches.entry(&label.resource_id).or_default() += 1;
        }
    }
    matches.into_iter().filter(|(_, count)| *count == wanted.len()).map(|(id, _)| id).collect()
}

/// A name with v1.30.10 in it contains v1.30.1 too, but counts only if no image has that very version.
fn keep_version(images: &mut Vec<Image>, version: &str) {
    let is_exact = |image: &Image| {
        image.properties.name.split(version).skip(1).any(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
    };
    let has_exact = images.iter().any(is_exact);
    images.retain(|image| if has_exact { is_exact(image) } else { image.properties.name.contains(version) });
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_very_version_wins_over_one_that_only_begins_with_it() {
        let kept = |names: &[&str]| {
            let image = |name| json!({"id": name, "properties": {"name": name, "location": "de/txl"}});
            let mut images: Vec<Image> = serde_json::from_value(names.iter().map(image).collect()).unwrap();
            keep_version(&mut images, "v1.30.1");
            images.into_iter().map(|image| image.id).collect::<Vec<_>>()
        };
        assert_eq!(kept(&["a-v1.30.10", "a-v1.30.1.qcow2", "a-v1.30.1"]), ["a-v1.30.1.qcow2", "a-v1.30.1"]);
        assert_eq!(kept(&["a-v1.30.10", "a-v1.31.1"]), ["a-v1.30.10"]);
    }
}
