//! The QEMU guest agent in a running VM.

use super::reply::flag;
use super::{Client, Vm};
use capwasm_sdk::prelude::*;
use serde::Deserialize;
use std::net::IpAddr;

#[derive(Deserialize)]
struct Interfaces {
    result: Vec<Interface>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Interface {
    #[serde(default)]
    hardware_address: String,
    #[serde(default)]
    ip_addresses: Vec<InterfaceAddress>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct InterfaceAddress {
    ip_address: String,
}

#[derive(Deserialize)]
struct Process {
    pid: u64,
}

/// How a command in the guest has ended.
#[derive(Deserialize)]
pub struct Exit {
    #[serde(deserialize_with = "flag")]
    exited: bool,
    /// `None` if a signal ended it.
    #[serde(rename = "exitcode")]
    pub code: Option<i64>,
    #[serde(default, rename = "out-data")]
    pub output: String,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(rename = "result")]
    _result: serde_json::Value,
}

impl Client {
    /// Succeeds if the agent answers.
    pub fn ping_agent(&self, vm: &Vm) -> Result<()> {
        self.get::<Answer>(&vm.path("/agent/get-osinfo"), &[]).map(drop)
    }

    /// Starts a program, and returns its process ID.
    pub fn run_in_guest(&self, vm: &Vm, command: &[&str]) -> Result<u64> {
        let words: Vec<_> = command.iter().map(|word| ("command", word)).collect();
        Ok(self.call("POST", &vm.path("/agent/exec"), &words)?.data::<Process>()?.pid)
    }

    /// `None` while the process runs. The agent tells of its end only once.
    pub fn exit_in_guest(&self, vm: &Vm, pid: u64) -> Result<Option<Exit>> {
        let exit: Exit = self.get(&vm.path("/agent/exec-status"), &[("pid", &pid.to_string())])?;
        Ok(exit.exited.then_some(exit))
    }

    /// What the guest agent reports for the VM's own network devices, in their order.
    pub fn guest_addresses(&self, vm: &Vm) -> Result<Vec<IpAddr>> {
        let Interfaces { result } = self.get(&vm.path("/agent/network-get-interfaces"), &[])?;
        let macs = vm.config.numbered("net").filter_map(|(_, index)| vm.config.mac_address(index));
        let interfaces =
            macs.flat_map(|mac| result.iter().filter(move |found| found.hardware_address.eq_ignore_ascii_case(&mac)));
        Ok(interfaces.flat_map(|found| &found.ip_addresses).filter_map(|entry| entry.ip_address.parse().ok()).collect())
    }
}
