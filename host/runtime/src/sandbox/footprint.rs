//! How much memory a plugin's file needs.

use super::memory::container_limit_for;
use capwasm_grant::Limits;
use wasmparser::{Parser, Payload};

/// The compiler keeps every function's native code and its tables until the end, and works on one at a time. The
/// factors come within a tenth of the peaks for plugins of 1 to 23 MB in Rust, Go and Python.
const FIXED_BYTES: usize = 4 << 20;
const PER_BYTE_OF_FILE: usize = 3;
const PER_BYTE_OF_CODE: usize = 24;
const PER_BYTE_OF_LARGEST_FUNCTION: usize = 200;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// An estimate of the compiler's peak.
    pub compile_bytes: usize,
    /// What a call takes before it has read anything.
    pub call_bytes: usize,
}

impl Footprint {
    /// The container's memory limit under which the file can be replaced while it is as busy as these limits allow.
    pub fn container_bytes(&self, limits: &Limits) -> usize {
        container_limit_for(with_margin(self.compile_bytes) + limits.concurrent_calls as usize * self.call_bytes)
    }
}

/// What the compiler is given at least, if the budget allows, since the estimate may be too low.
pub(super) fn with_margin(estimate: usize) -> usize {
    estimate + estimate / 5
}

/// Reads only the sizes of the functions. Whether the file is valid is the compiler's to say.
pub(super) fn to_compile(wasm: &[u8]) -> usize {
    let (mut code, mut largest) = (0, 0);
    for payload in Parser::new(0).parse_all(wasm).map_while(Result::ok) {
        if let Payload::CodeSectionEntry(body) = payload {
            code += body.as_bytes().len();
            largest = largest.max(body.as_bytes().len());
        }
    }
    FIXED_BYTES + wasm.len() * PER_BYTE_OF_FILE + code * PER_BYTE_OF_CODE + largest * PER_BYTE_OF_LARGEST_FUNCTION
}
