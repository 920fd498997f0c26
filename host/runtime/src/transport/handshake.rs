//! Proofs of holding a key, for certificates that a chain check would not even parse. Appliances still make ones of
//! X.509 version 1, and where a certificate is pinned or is our own, only its key matters.

use super::crypto_provider;
use crate::call::Identity;
use capwasm_grant::parse_certificates;
use rustls::client::{ResolvesClientCert, danger::HandshakeSignatureValid};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, SubjectPublicKeyInfoDer, pem::PemObject};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, DigitallySignedStruct, Error};
use std::sync::Arc;
use webpki::{EndEntityCert, RawPublicKeyEntity};

/// What presents a client certificate. An error quotes neither it nor the key.
pub fn client_identity(Identity { certificate, key }: &Identity) -> Result<Arc<dyn ResolvesClientCert>, String> {
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).map_err(|_| "the client key is not PEM")?;
    let key = crypto_provider().key_provider.load_private_key(key).map_err(|error| format!("client key: {error}"))?;
    let chain = parse_certificates(certificate).map_err(|problem| format!("client certificate: {problem}"))?;
    let certified = chain.first().and_then(public_key).ok_or("the client certificate is damaged")?;
    if key.public_key().is_some_and(|own| *own != *certified) {
        return Err("the client certificate and its key do not go together".to_owned());
    }
    Ok(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key))))
}

fn public_key(certificate: &CertificateDer<'_>) -> Option<SubjectPublicKeyInfoDer<'static>> {
    Some(x509_parser::parse_x509_certificate(certificate).ok()?.1.public_key().raw.to_vec().into())
}

/// The key of a certificate that webpki cannot parse, and that no chain check can therefore have accepted.
fn bare_key(certificate: &CertificateDer<'_>) -> Option<SubjectPublicKeyInfoDer<'static>> {
    EndEntityCert::try_from(certificate).err().and_then(|_| public_key(certificate))
}

pub(super) fn verify_tls12(
    message: &[u8],
    certificate: &CertificateDer<'_>,
    signed: &DigitallySignedStruct,
    algorithms: &WebPkiSupportedAlgorithms,
) -> Result<HandshakeSignatureValid, Error> {
    let Some(key) = bare_key(certificate) else {
        return crypto::verify_tls12_signature(message, certificate, signed, algorithms);
    };
    let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
    let mut candidates =
        algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme).flat_map(|(_, all)| *all);
    match candidates.any(|algorithm| key.verify_signature(*algorithm, message, signed.signature()).is_ok()) {
        true => Ok(HandshakeSignatureValid::assertion()),
        false => Err(CertificateError::BadSignature.into()),
    }
}

pub(super) fn verify_tls13(
    message: &[u8],
    certificate: &CertificateDer<'_>,
    signed: &DigitallySignedStruct,
    algorithms: &WebPkiSupportedAlgorithms,
) -> Result<HandshakeSignatureValid, Error> {
    match bare_key(certificate) {
        Some(key) => crypto::verify_tls13_signature_with_raw_key(message, &key, signed, algorithms),
        None => crypto::verify_tls13_signature(message, certificate, signed, algorithms),
    }
}
