//! One call in one fresh instance.

use super::error::{COPY_ALLOWANCE, GuestError};
use super::{Module, memory::Limiter, qualified};
use crate::call::{Answer, Call, ErrorCode, Imports, Level};
use capwasm_grant::Limits;
use jiff::Timestamp;
use rand::{SeedableRng, rngs::StdRng};
use std::{future::poll_fn, pin::pin, task::Poll, time::Duration};
use wasmtime::component::{ComponentNamedList, Lift, Lower, ResourceTable};
use wasmtime::{Store, UpdateDeadline, format_err};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{HostWallClock, WasiCtx, WasiCtxView, WasiView};

/// WASI's streams and pollables; no plugin needs many.
const MAX_HANDLES: usize = 1000;
const MAX_RANDOM_BYTES: u64 = 64 << 10;

pub(super) struct State {
    pub imports: Box<dyn Imports>,
    limits: Limits,
    calls: u32,
    logged: usize,
    /// Standard output and standard error.
    output: MemoryOutputPipe,
    memory: Limiter,
    wasi: WasiCtx,
    handles: ResourceTable,
}

impl State {
    pub async fn call(&mut self, call: Call) -> wasmtime::Result<Answer> {
        self.count_call()?;
        match self.imports.call(call).await {
            // A plugin must tolerate being cut off, whereas an error would lead it to clean up or try another way.
            Err(error) if error.code == ErrorCode::Withheld => Err(GuestError::Withheld(error.message).into()),
            answer => Ok(answer),
        }
    }

    pub fn count_call(&mut self) -> wasmtime::Result<()> {
        self.calls += 1;
        if self.calls > self.limits.host_calls {
            return Err(GuestError::HostCalls(self.limits.host_calls).into());
        }
        Ok(())
    }

    pub fn count_log(&mut self, bytes: usize) -> Result<(), GuestError> {
        self.logged += bytes;
        if self.logged > self.limits.log_bytes() { Err(GuestError::Log(self.limits.log_kib)) } else { Ok(()) }
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}

/// The wall clock stands still, so that a recording can be replayed.
struct StoppedClock(Timestamp);

impl HostWallClock for StoppedClock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        self.0.as_duration().unsigned_abs()
    }
}

pub(super) struct Guest<'a> {
    module: &'a Module,
    store: Store<State>,
}

impl<'a> Guest<'a> {
    pub fn new(module: &'a Module, imports: Box<dyn Imports>, limits: Limits, time: Timestamp, seed: [u8; 32]) -> Self {
        // One byte over, so that a full pipe shows as an exceeded limit.
        let output = MemoryOutputPipe::new(limits.log_bytes() + 1);
        let mut random = StdRng::from_seed(seed);
        let wasi = WasiCtx::builder()
            // Libraries take the program's name for granted.
            .arg("plugin")
            .stdout(output.clone())
            .stderr(output.clone())
            .wall_clock(StoppedClock(time))
            .insecure_random(StdRng::from_rng(&mut random))
            .insecure_random_seed(rand::RngExt::random(&mut random))
            .secure_random(random)
            .max_random_size(MAX_RANDOM_BYTES)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        let memory = Limiter::new(module.runtime.budget.clone(), limits);
        let state = State { imports, limits, calls: 0, logged: 0, output, memory, wasi, handles };
        let mut store = Store::new(&module.runtime.engine, state);
        store.limiter(|state| &mut state.memory);
        store.set_hostcall_fuel(limits.body_bytes() + COPY_ALLOWANCE);
        store.set_max_component_handles(MAX_HANDLES);
        // Tokio's own yield also lets timers and sockets have their turn.
        store.epoch_deadline_callback(|_| Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now()))));
        store.set_epoch_deadline(1);
        Self { module, store }
    }

    pub async fn call<Params, Output>(&mut self, path: (&str, &str), params: Params) -> Result<Output, GuestError>
    where
        Params: ComponentNamedList + Lower + Send + Sync,
        Output: Lift + Send + Sync + 'static,
    {
        let limits = self.store.data().limits;
        let ticking = self.module.runtime.ticker.run();
        let result =
            tokio::time::timeout(limits.call_time(), within_cpu(limits.cpu_seconds, self.run(path, params))).await;
        drop(ticking);
        let result = result.unwrap_or_else(|_| Err(GuestError::Time(limits.call_seconds).into()));
        self.log_output().await?;
        Ok(result?)
    }

    /// What the instance has taken so far.
    pub fn memory_bytes(&self) -> usize {
        self.store.data().memory.bytes()
    }

    /// Ends the instance.
    pub fn into_imports(self) -> Box<dyn Imports> {
        self.store.into_data().imports
    }

    async fn run<Params, Output>(
        &mut self,
        (interface, function): (&str, &str),
        params: Params,
    ) -> wasmtime::Result<Output>
    where
        Params: ComponentNamedList + Lower + Send + Sync,
        Output: Lift + Send + Sync + 'static,
    {
        let component = self.module.pre.component();
        let index = component
            .get_export_index(None, qualified(interface))
            .and_then(|interface| component.get_export_index(Some(&interface), function))
            .ok_or_else(|| format_err!("the export {function} is missing"))?;
        let instance = self.module.pre.instantiate_async(&mut self.store).await?;
        let function = instance.get_typed_func::<Params, (Output,)>(&mut self.store, index)?;
        Ok(function.call_async(&mut self.store, params).await?.0)
    }

    async fn log_output(&mut self) -> Result<(), GuestError> {
        let state = self.store.data_mut();
        let output = state.output.contents();
        state.count_log(output.len())?;
        if !output.is_empty() {
            // Whole rather than line by line, so that a secret of several lines is still recognised.
            let message = String::from_utf8_lossy(&output).trim_end().to_owned();
            let _ = state.imports.call(Call::Log { level: Level::Info, message, fields: Vec::new() }).await;
        }
        Ok(())
    }
}

/// Charges each poll's thread CPU time to the call, so that a busy machine does not count against a plugin.
async fn within_cpu<T>(seconds: u32, call: impl Future<Output = wasmtime::Result<T>>) -> wasmtime::Result<T> {
    let thread_time =
        || Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime)).unwrap_or_default();
    let (mut call, mut used) = (pin!(call), Duration::ZERO);
    poll_fn(|context| {
        let start = thread_time();
        let poll = call.as_mut().poll(context);
        used += thread_time().saturating_sub(start);
        if poll.is_pending() && used.as_secs() >= seconds.into() {
            return Poll::Ready(Err(GuestError::Cpu(seconds).into()));
        }
        poll
    })
    .await
}
