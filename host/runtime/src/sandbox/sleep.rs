//! WASI's monotonic clock, which asks before it lets a guest sleep.

use super::{GuestError, instance::State};
use std::time::Duration;
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::{DynPollable, bindings::clocks::monotonic_clock};

/// Replaces the clock that the linker has.
pub(super) fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker.allow_shadowing(true), |state| state)?;
    linker.allow_shadowing(false);
    Ok(())
}

impl monotonic_clock::Host for State {
    fn now(&mut self) -> Result<u64> {
        self.clocks().now()
    }

    fn resolution(&mut self) -> Result<u64> {
        self.clocks().resolution()
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = self.now()?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        if !self.imports.may_sleep(Duration::from_nanos(nanoseconds)) {
            return Err(GuestError::Trapped("it may not sleep".to_owned()).into());
        }
        self.clocks().subscribe_duration(nanoseconds)
    }
}
