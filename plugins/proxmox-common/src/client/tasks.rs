use super::{Client, node_path};
use capwasm_sdk::paging::{self, OffsetPage};
use capwasm_sdk::{prelude::*, tasks::Progress};
use serde::Deserialize;
use serde_json::Value;

/// What qemu-img says of another format. Its check of a download also fails for other causes, such as a timeout.
const WRONG_FORMAT: &str = "not in qcow2 format";
const PAGE_SIZE: usize = 500;

/// A task's ID, less the user at its end: that comes from a Secret, and so is kept out of any status.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Upid(String);

impl TryFrom<String> for Upid {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        // UPID, node, process, its start, time, type and subject.
        const PARTS: usize = 7;
        let parts: Vec<_> = text.split(':').take(PARTS).collect();
        if parts.len() == PARTS && parts[0] == "UPID" { Ok(Self(parts.join(":"))) } else { Err("not a task's ID") }
    }
}

impl From<Upid> for String {
    fn from(upid: Upid) -> Self {
        upid.0
    }
}

impl Upid {
    /// Where the task runs, which for an upload is not the node that the request named.
    fn node(&self) -> &str {
        self.0.split(':').nth(1).unwrap_or_default()
    }

    /// Whether the task only hands a request to the HA manager, which acts on it later.
    pub fn is_ha_request(&self) -> bool {
        matches!(self.0.split(':').nth(5), Some("hastart" | "hastop"))
    }
}

fn ended(exit_status: &str) -> Progress {
    let is_good = exit_status == "OK" || exit_status.starts_with("WARNINGS:");
    if is_good { Progress::Succeeded } else { Progress::Failed(exit_status.to_owned()) }
}

/// An entry in a node's list of tasks.
#[derive(Deserialize)]
pub struct Task {
    pub upid: Upid,
    #[serde(rename = "type")]
    pub kind: String,
    /// A VM's ID, or a download's file name.
    #[serde(default, rename = "id")]
    pub subject: String,
    endtime: Option<Value>,
    #[serde(default)]
    status: String,
}

impl Task {
    pub fn is_running(&self) -> bool {
        self.endtime.is_none()
    }

    /// Whether a download failed because the file is not of the format that its name says. Proxmox gives no code.
    pub fn found_wrong_format(&self) -> bool {
        self.status.contains(WRONG_FORMAT)
    }
}

#[derive(Deserialize)]
struct Status {
    status: String,
    #[serde(default)]
    exitstatus: String,
}

impl Client {
    /// `Unknown` if its node is down, or does not show it to this client.
    pub fn progress(&self, id: &str) -> Result<Progress> {
        let Ok(task) = Upid::try_from(id.to_owned()) else { return Ok(Progress::Unknown) };
        // Another controller stores the whole ID, and may have had other credentials.
        let is_whole = id.len() > task.0.len();
        let upid = http::encode(&if is_whole { id.to_owned() } else { format!("{}:{}:", task.0, self.identity()?) });
        let reply = match self.ask(&node_path(task.node(), &format!("/tasks/{upid}/status")), &[]) {
            // A dead node may drop packets rather than refuse them, and then looks like a silent endpoint.
            Err(error) if error.is_unanswered() && !self.online_nodes()?.iter().any(|node| node == task.node()) => {
                return Ok(Progress::Unknown);
            }
            reply => reply?,
        };
        if reply.is_node_unreachable() || reply.refuses_a_parameter() || reply.status() == 403 {
            return Ok(Progress::Unknown);
        }
        let Status { status, exitstatus } = reply.data()?;
        Ok(if status == "running" { Progress::Running } else { ended(&exitstatus) })
    }

    pub fn running_tasks(&self, node: &str) -> Result<Vec<Task>> {
        Ok(self.tasks(node, &[("source", "active")])?.into_iter().filter(Task::is_running).collect())
    }

    /// The node's running downloads, and those that it remembers.
    pub fn downloads(&self, node: &str) -> Result<Vec<Task>> {
        self.tasks(node, &[("source", "all"), ("typefilter", "download")])
    }

    fn tasks(&self, node: &str, filter: &[(&str, &str)]) -> Result<Vec<Task>> {
        let page = |offset: usize| {
            let (start, limit) = (offset.to_string(), PAGE_SIZE.to_string());
            let query = [filter, &[("start", &start), ("limit", &limit)]].concat();
            let items: Vec<Task> = self.get(&node_path(node, "/tasks"), &query)?;
            Ok(Some(OffsetPage { has_more: items.len() >= PAGE_SIZE, items }))
        };
        Ok(paging::by_offset(|task: &Task| &task.upid.0, page)?.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_upid_keeps_its_node_and_drops_its_user() {
        let upid = Upid::try_from("UPID:pve1:0000100A:0000100A:65000000:imgcopy::capi@pve!token:".to_owned()).unwrap();
        assert_eq!((upid.node(), upid.0.as_str()), ("pve1", "UPID:pve1:0000100A:0000100A:65000000:imgcopy:"));
        assert_eq!(Upid::try_from(String::from(upid.clone())), Ok(upid));
        assert!(Upid::try_from("UPID:pve1".to_owned()).is_err());
    }

    #[test]
    fn only_one_failure_of_a_download_means_another_format() {
        let found = |status: &str| {
            let task = serde_json::json!({"upid": "UPID:a:1:1:1:download:b", "type": "download", "endtime": 1, "status": status});
            serde_json::from_value::<Task>(task).unwrap().found_wrong_format()
        };
        assert_eq!(["Image is not in qcow2 format", "got timeout", "OK"].map(found), [true, false, false]);
    }

    #[test]
    fn a_task_with_warnings_has_succeeded() {
        assert_eq!(ended("WARNINGS: 1"), Progress::Succeeded);
        assert_eq!(ended("unexpected status"), Progress::Failed("unexpected status".into()));
    }
}
