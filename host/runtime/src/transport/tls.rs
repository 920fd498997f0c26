//! Which certificates a request accepts.

use super::handshake;
use crate::call::Identity;
use capwasm_grant::{Trust, parse_certificates, parse_thumbprint};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore,
    SignatureScheme,
};
use sha2::Digest;
use std::sync::{Arc, LazyLock};

const NO_CA: &str = "no trusted CA vouches for it";
const KEYS: &str = "an RSA key of 2048 bits or more, or a P-256, P-384 or Ed25519 key";

#[derive(Debug, thiserror::Error)]
#[error(
    "the server's certificate is not trusted: it matches no thumbprint, and {why}; its SHA-256 thumbprint is {sha256}, \
     and its SHA-1 {sha1}"
)]
struct Untrusted {
    why: String,
    sha256: String,
    sha1: String,
}

/// Why the server's certificate or its TLS will not do, as opposed to a failure that may pass.
pub(super) fn refusal(error: &(dyn std::error::Error + 'static)) -> Option<String> {
    super::causes(error).find_map(|cause| match cause.downcast_ref()? {
        Error::InvalidCertificate(CertificateError::Other(OtherError(inner))) if inner.is::<Untrusted>() => {
            Some(inner.to_string())
        }
        Error::InvalidCertificate(problem) => {
            Some(format!("the server did not prove that its certificate is its own ({problem}); it needs {KEYS}"))
        }
        Error::PeerIncompatible(_)
        | Error::AlertReceived(
            AlertDescription::HandshakeFailure
            | AlertDescription::ProtocolVersion
            | AlertDescription::InsufficientSecurity,
        ) => Some(format!(
            "the TLS handshake was refused; unless the server wants a client certificate, it lacks TLS 1.2 or 1.3 with \
             ECDHE and AES-GCM or ChaCha20, or {KEYS}"
        )),
        _ => None,
    })
}

/// What a chain check holds against a certificate. It names no time, so that it stays the same from try to try.
fn objection(error: &Error) -> String {
    use CertificateError::*;
    let Error::InvalidCertificate(problem) = error else { return error.to_string() };
    match problem {
        UnknownIssuer => NO_CA,
        Expired | ExpiredContext { .. } => "it or its CA has expired",
        NotValidYet | NotValidYetContext { .. } => "it or its CA is not valid yet",
        NotValidForName | NotValidForNameContext { .. } => "this name is not among its subject alternative names",
        Other(OtherError(inner)) => match inner.downcast_ref() {
            Some(webpki::Error::CaUsedAsEndEntity) => {
                "it is marked as a CA (CA:TRUE), so only a thumbprint can vouch for it"
            }
            Some(webpki::Error::UnsupportedCertVersion) => {
                "it is X.509 version 1, so only a thumbprint can vouch for it"
            }
            _ => return format!("its chain is refused ({inner})"),
        },
        _ => return format!("its chain is refused ({problem})"),
    }
    .to_owned()
}

#[expect(deprecated, reason = "ring builds without cmake, and is what the Kubernetes client links already")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| Arc::new(ring::default_provider()));
/// Loaded on first need: most fleets pin their endpoints and never pay for it.
static SYSTEM_ROOTS: LazyLock<Option<Arc<WebPkiServerVerifier>>> =
    LazyLock::new(|| chain_verifier(&rustls_native_certs::load_native_certs().certs));

/// The cryptography behind all TLS of the host.
pub fn crypto_provider() -> Arc<CryptoProvider> {
    PROVIDER.clone()
}

fn chain_verifier(roots: &[CertificateDer<'static>]) -> Option<Arc<WebPkiServerVerifier>> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots.iter().cloned());
    WebPkiServerVerifier::builder_with_provider(store.into(), PROVIDER.clone()).build().ok()
}

pub(super) fn config(trust: &Trust, identity: Option<&Identity>) -> Result<ClientConfig, String> {
    let bundle = trust.ca_bundle.as_deref().map(parse_certificates).transpose()?.unwrap_or_default();
    let mut thumbprints = trust.thumbprints.iter().map(|text| parse_thumbprint(text)).collect::<Result<Vec<_>, _>>()?;
    // A self-signed server's certificate is often handed over as its own CA, which chain checks refuse.
    thumbprints.extend(bundle.iter().map(|certificate| sha2::Sha256::digest(certificate).to_vec()));
    let verifier = AnyOf {
        unchecked: trust.unchecked,
        thumbprints,
        bundle: chain_verifier(&bundle),
        system_roots: trust.system_roots,
    };
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let Some(identity) = identity else { return Ok(builder.with_no_client_auth()) };
    Ok(builder.with_client_cert_resolver(handshake::client_identity(identity)?))
}

#[derive(Debug)]
struct AnyOf {
    unchecked: bool,
    thumbprints: Vec<Vec<u8>>,
    bundle: Option<Arc<WebPkiServerVerifier>>,
    system_roots: bool,
}

impl ServerCertVerifier for AnyOf {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let digests = [sha2::Sha256::digest(leaf).to_vec(), sha1::Sha1::digest(leaf).to_vec()];
        if self.unchecked || digests.iter().any(|digest| self.thumbprints.contains(digest)) {
            return Ok(ServerCertVerified::assertion());
        }
        let system = std::iter::once_with(|| self.system_roots.then(|| SYSTEM_ROOTS.as_ref()).flatten()).flatten();
        let mut why = NO_CA.to_owned();
        for verifier in self.bundle.iter().chain(system) {
            match verifier.verify_server_cert(leaf, intermediates, name, ocsp, now) {
                Ok(verified) => return Ok(verified),
                Err(error) if why == NO_CA => why = objection(&error),
                Err(_) => {}
            }
        }
        let [sha256, sha1] =
            digests.map(|digest| digest.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(":"));
        Err(CertificateError::Other(OtherError(Arc::new(Untrusted { why, sha256, sha1 }))).into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        handshake::verify_tls12(message, certificate, signature, &PROVIDER.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        handshake::verify_tls13(message, certificate, signature, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
