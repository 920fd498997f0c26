//! Why a call into a guest gave no result.

use capwasm_contract::Cause;
use wasmtime::{PoolConcurrencyLimitError, Trap};

/// What one host call or result may carry besides an HTTP body.
pub(super) const COPY_ALLOWANCE: usize = 8 << 20;
/// Begins wasmtime's error for more than that. Its type is private, so only its text tells it from a guest's other faults.
const COPY_REFUSED: &str = "too much data is being copied";
const ABORTED: &str = "it panicked or aborted; the host's log may say why";

/// A limit comes with its value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GuestError {
    #[error("the plugin used more than {0} MiB of memory (spec.limits.memoryMiB)")]
    Memory(u32),
    #[error("the plugin used more than {0} s of CPU (spec.limits.cpuSeconds)")]
    Cpu(u32),
    #[error("the plugin used more than {0} s in one call (spec.limits.callSeconds)")]
    Time(u32),
    #[error("the plugin used more than {0} host calls (spec.limits.hostCalls)")]
    HostCalls(u32),
    #[error("the plugin used more than {0} KiB of log (spec.limits.logKiB)")]
    Log(u32),
    #[error("the plugin handed the host too much at once (spec.limits.bodyMiB, plus {} MiB)", COPY_ALLOWANCE >> 20)]
    Copied,
    #[error("all plugins together have used up the host's memory budget; raise the container's memory limit")]
    HostOutOfMemory,
    #[error("a list broke off after its first page: {0}")]
    ListBrokeOff(String),
    #[error("{0} was not sent, because spec.reads does not list it")]
    Withheld(String),
    #[error("the plugin was stopped: {0}")]
    Trapped(String),
}

impl GuestError {
    /// Adds what the guest printed before it trapped, for a call that has no log.
    pub(super) fn with_output(self, output: &str) -> Self {
        let lines = Vec::from_iter(output.lines().map(str::trim).filter(|line| !line.is_empty())).join(" | ");
        match self {
            Self::Trapped(why) => {
                let why = if why == ABORTED { "it panicked or aborted" } else { &why };
                let output = if lines.is_empty() { "nothing" } else { &capwasm_contract::printable(&lines) };
                Self::Trapped(Cause::new("", format!("{why}, and printed {output}")).message)
            }
            other => other,
        }
    }

    pub fn is_plugins_fault(&self) -> bool {
        !matches!(self, Self::HostOutOfMemory | Self::ListBrokeOff(_) | Self::Withheld(_))
    }

    pub fn cause(&self) -> Cause {
        let reason = match self {
            Self::HostOutOfMemory => "HostOutOfMemory",
            Self::ListBrokeOff(_) => "ApiServerUnavailable",
            Self::Withheld(_) => "Withheld",
            Self::Trapped(_) => "PluginTrapped",
            _ => "LimitExceeded",
        };
        Cause::new(reason, self.to_string())
    }
}

impl From<wasmtime::Error> for GuestError {
    fn from(error: wasmtime::Error) -> Self {
        if let Some(own) = error.downcast_ref::<Self>() {
            return own.clone();
        }
        match (error.downcast_ref(), error.root_cause().to_string()) {
            (Some(Trap::StackOverflow), _) => Self::Trapped("it overflowed its stack".to_owned()),
            (Some(Trap::UnreachableCodeReached), _) => Self::Trapped(ABORTED.to_owned()),
            _ if error.is::<wasmtime_wasi::I32Exit>() => Self::Trapped(ABORTED.to_owned()),
            _ if error.is::<PoolConcurrencyLimitError>() => Self::HostOutOfMemory,
            (_, text) if text.starts_with(COPY_REFUSED) => Self::Copied,
            (_, text) => Self::Trapped(text),
        }
    }
}
