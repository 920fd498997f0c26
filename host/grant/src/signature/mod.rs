//! Detached signatures of a plugin's file, as `cosign sign-blob` makes them with a key. Nothing here uses a network.

mod file;
mod key;
#[cfg(test)]
mod tests;

pub use file::{MAX_SIGNATURE_BYTES, Signatures, signature_path};
pub use key::PublicKey;

use crate::GrantSpec;
use capwasm_contract::{LoadError, LoadReason};
use std::path::Path;

/// The keys that a file was shown to be signed with. Only checking a signature adds one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signers(Vec<PublicKey>);

impl GrantSpec {
    /// Which of the grant's keys signed `wasm`, the content of `file`. If it lists keys, one must have. It needs no compiling.
    pub fn verify_file(&self, file: &Path, wasm: &[u8]) -> Result<Signers, LoadError> {
        let keys = self.keys()?;
        if keys.is_empty() {
            return Ok(Signers::default());
        }
        let path = signature_path(file);
        let missing = || {
            LoadReason::SignatureMissing.because(format!("spec.publicKeys is set, and there is no {}", path.display()))
        };
        let signers = Signatures::beside(file)?.ok_or_else(missing)?.signers(&keys, wasm);
        signers.map_err(|problem| {
            LoadReason::SignatureInvalid.because(format!("spec.publicKeys: {} {problem}", path.display()))
        })
    }

    /// Refuses a file that was verified earlier, once none of its signers is listed any more.
    pub fn check_signers(&self, Signers(signers): &Signers) -> Result<(), LoadError> {
        let keys = self.keys()?;
        if keys.is_empty() || keys.iter().any(|key| signers.contains(key)) {
            return Ok(());
        }
        Err(LoadReason::SignatureInvalid.because("the file has not been verified with a key of spec.publicKeys"))
    }

    pub(crate) fn keys(&self) -> Result<Vec<PublicKey>, LoadError> {
        let mut keys = Vec::new();
        for (index, pem) in self.public_keys.iter().enumerate() {
            let invalid = |problem| LoadReason::InvalidGrant.because(format!("spec.publicKeys[{index}] {problem}"));
            keys.extend(PublicKey::all_in(pem).map_err(invalid)?);
        }
        Ok(keys)
    }
}
