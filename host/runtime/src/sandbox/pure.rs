//! Calls that may use no import.

use super::{GuestError, Module, instance::Guest};
use crate::call::{Answer, Call, ErrorCode, Imports};
use async_trait::async_trait;
use capwasm_grant::Limits;
use jiff::Timestamp;
use std::any::Any;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

/// Keeps what the guest logs and prints, which the limit on its log bounds.
#[derive(Default)]
struct DenyAll(String);

#[async_trait]
impl Imports for DenyAll {
    async fn call(&mut self, call: Call) -> Answer {
        if let Call::Log { message, .. } = call {
            self.0 += &(message + "\n");
        }
        Err(ErrorCode::Denied.because("this export may use no import"))
    }
}

impl Module {
    /// Returns the result, and the bytes of memory that the call took.
    pub(super) async fn call_pure<Params, Output>(
        &self,
        path: (&str, &str),
        params: Params,
        limits: Limits,
    ) -> Result<(Output, usize), GuestError>
    where
        Params: ComponentNamedList + Lower + Send + Sync,
        Output: Lift + Send + Sync + 'static,
    {
        let mut guest = Guest::new(self, Box::<DenyAll>::default(), limits, Timestamp::UNIX_EPOCH, [0; 32]);
        match guest.call(path, params).await {
            Ok(output) => Ok((output, guest.memory_bytes())),
            Err(error) => {
                let imports: Box<dyn Any> = guest.into_imports();
                Err(error.with_output(imports.downcast_ref().map_or("", |DenyAll(output)| output)))
            }
        }
    }
}
