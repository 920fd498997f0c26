//! Tags on inventory objects.

use super::error::unexpected;
use super::inventory::LOOKUP_SECONDS;
use super::rest::BatchResult;
use super::{Ref, VCenter};
use capwasm_sdk::{Result, http::encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(super) const TAGGING: &str = "/com/vmware/cis/tagging";

/// A tag or a category.
#[derive(Default, Serialize, Deserialize)]
struct Description {
    name: String,
    #[serde(default)]
    category_id: String,
}

impl VCenter {
    /// The IDs of the object's tags.
    pub fn attached_tags(&self, object: &Ref) -> Result<Vec<String>> {
        let path = format!("{TAGGING}/tag-association?~action=list-attached-tags");
        let tags: Option<Option<_>> = self.post(&path, json!({"object_id": object_id(object)}))?;
        Ok(tags.ok_or_else(|| unexpected("a list of tags"))?.unwrap_or_default())
    }

    /// Whether all of them could be attached.
    pub fn attach_tags(&self, object: &Ref, tags: &[&str]) -> Result<bool> {
        let path = format!("{TAGGING}/tag-association?~action=attach-multiple-tags-to-object");
        let result: Option<BatchResult> = self.post(&path, json!({"object_id": object_id(object), "tag_ids": tags}))?;
        Ok(result.is_some_and(|result| result.success))
    }

    /// Starts from the object's few tags, as vCenter cannot look one up by name.
    pub fn has_tag(&self, object: &Ref, category: &str, name: &str) -> Result<bool> {
        for id in self.attached_tags(object)? {
            let tag = self.describe("tag", &id)?;
            if tag.name == name
                && (tag.category_id == category || self.describe("category", &tag.category_id)?.name == category)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn is_tag(&self, id: &str) -> Result<bool> {
        Ok(!self.describe("tag", id)?.name.is_empty())
    }

    fn describe(&self, object_type: &str, id: &str) -> super::Result<Description> {
        self.remember(&[object_type, id], LOOKUP_SECONDS, || {
            Ok(self.get(&format!("{TAGGING}/{object_type}/id:{}", encode(id).replace("%3A", ":")))?.unwrap_or_default())
        })
    }
}

fn object_id(object: &Ref) -> Value {
    json!({"type": object.kind, "id": object.id})
}
