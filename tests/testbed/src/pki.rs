//! Certificate authorities and serving certificates.

use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, Result};
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair, KeyUsagePurpose};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;

use crate::workspace;

/// A certificate and its key, as PEM.
#[derive(Clone)]
pub struct Identity {
    /// The certificate.
    pub certificate: String,
    /// Its private key.
    pub key: String,
}

impl Identity {
    /// A new certificate authority.
    pub fn authority() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "capwasm testbed CA");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
        let key = KeyPair::generate()?;
        Ok(Self { certificate: params.self_signed(&key)?.pem(), key: key.serialize_pem() })
    }

    /// A serving certificate for an address and for `localhost`, signed by this authority.
    pub fn issue(&self, address: IpAddr) -> Result<Self> {
        self.issue_for_names([address.to_string(), "localhost".into()])
    }

    /// A serving certificate for these names and addresses, signed by this authority.
    pub fn issue_for_names(&self, names: impl Into<Vec<String>>) -> Result<Self> {
        self.sign(CertificateParams::new(names)?)
    }

    /// A client certificate that may do anything on an API server that trusts this authority.
    pub fn issue_administrator(&self) -> Result<Self> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "kubernetes-admin");
        params.distinguished_name.push(DnType::OrganizationName, "system:masters");
        self.sign(params)
    }

    /// Writes `tls.crt` and `tls.key`.
    pub fn write(&self, directory: &Path) -> Result<()> {
        workspace::write(directory, "tls.crt", &self.certificate)?;
        workspace::write(directory, "tls.key", &self.key)?;
        Ok(())
    }

    fn sign(&self, params: CertificateParams) -> Result<Self> {
        let issuer = Issuer::from_ca_cert_pem(&self.certificate, self.key_pair().context("reading the CA's key")?)?;
        let key = KeyPair::generate()?;
        Ok(Self { certificate: params.signed_by(&key, &issuer)?.pem(), key: key.serialize_pem() })
    }

    fn key_pair(&self) -> Result<KeyPair> {
        Ok(match PrivateKeyDer::from_pem_slice(self.key.as_bytes())? {
            PrivateKeyDer::Pkcs1(key) => KeyPair::try_from(rsa_as_pkcs8(key.secret_pkcs1_der()))?,
            _ => KeyPair::from_pem(&self.key)?,
        })
    }
}

/// Cluster API writes RSA keys as PKCS #1, and rcgen reads only PKCS #8.
fn rsa_as_pkcs8(key: &[u8]) -> Vec<u8> {
    const SEQUENCE: u8 = 0x30;
    const OCTET_STRING: u8 = 0x04;
    const VERSION_AND_RSA_ALGORITHM: &[u8] =
        b"\x02\x01\x00\x30\x0d\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01\x05\x00";
    // The length of any usable RSA key takes exactly two bytes.
    let element = |tag: u8, content: &[u8]| [&[tag, 0x82], &(content.len() as u16).to_be_bytes(), content].concat();
    element(SEQUENCE, &[VERSION_AND_RSA_ALGORITHM, &element(OCTET_STRING, key)].concat())
}
