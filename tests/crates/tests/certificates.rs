//! Certificates that appliances and `openssl` make, against a server on loopback.

use capwasm_grant::Trust;
use capwasm_runtime::call::{CallError, ErrorCode, Identity};
use capwasm_runtime::transport::{Connection, Outbound, client_identity, crypto_provider};
use capwasm_runtime::{HttpTransport, Transport};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair, PublicKeyData};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ServerConfig, ServerConnection, StreamOwned, SupportedProtocolVersion};
use sha2::{Digest, Sha256};
use std::io::{Read, Write};
use std::{net::TcpListener, sync::Arc, time::Duration};

fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let length = u8::try_from(content.len()).unwrap();
    let head = if length < 128 { vec![tag, length] } else { vec![tag, 0x81, length] };
    [&head, content].concat()
}

/// rcgen makes only version 3. Nobody looks at the signature of a pinned certificate.
fn version_1(key: &KeyPair) -> Vec<u8> {
    let sequence = |parts: &[&[u8]]| der(0x30, &parts.concat());
    let ecdsa_with_sha256 = sequence(&[&der(0x06, &[0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3, 2])]);
    let validity = sequence(&[&der(0x17, b"200101000000Z"), &der(0x17, b"400101000000Z")]);
    let (serial, nobody) = (der(0x02, &[1]), sequence(&[]));
    let body = sequence(&[&serial, &ecdsa_with_sha256, &nobody, &validity, &nobody, &key.subject_public_key_info()]);
    sequence(&[&body, &ecdsa_with_sha256, &der(0x03, &[0, 0])])
}

async fn get(
    certificate: &[u8],
    key: &KeyPair,
    version: &'static SupportedProtocolVersion,
    trust: Trust,
) -> Result<u16, CallError> {
    let key = crypto_provider().key_provider.load_private_key(key.serialize_der().try_into().unwrap()).unwrap();
    let served = SingleCertAndKey::from(CertifiedKey::new(vec![certificate.to_vec().into()], key));
    let config = ServerConfig::builder_with_provider(crypto_provider()).with_protocol_versions(&[version]).unwrap();
    let config = Arc::new(config.with_no_client_auth().with_cert_resolver(Arc::new(served)));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap()).parse().unwrap();
    std::thread::spawn(move || {
        let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), listener.accept().unwrap().0);
        if stream.read(&mut [0; 1024]).is_ok() {
            stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        }
    });
    let (plugin, host) = ("toy".to_owned(), "127.0.0.1".to_owned());
    let request = Outbound {
        method: "GET".to_owned(),
        url,
        headers: Vec::new(),
        body: Vec::new(),
        operation: None,
        connection: Connection { plugin, host, addresses: Vec::new(), proxy: None, trust, identity: None },
        timeout: Duration::from_secs(60),
        max_body_bytes: 0,
    };
    HttpTransport::default().send(request).await.map(|reply| reply.status)
}

fn assert_untrusted(outcome: Result<u16, CallError>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.code == ErrorCode::Untrusted && error.message.contains(words), "{error:?}");
}

#[tokio::test]
async fn a_pinned_certificate_of_version_1_is_accepted_from_the_holder_of_its_key_alone() {
    let (key, another) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let certificate = version_1(&key);
    let pinned = Trust { thumbprints: vec![hex::encode(Sha256::digest(&certificate))], ..Trust::default() };
    for version in [&TLS12, &TLS13] {
        assert_eq!(get(&certificate, &key, version, pinned.clone()).await.unwrap(), 204);
        assert_untrusted(get(&certificate, &another, version, pinned.clone()).await, "did not prove");
        assert_untrusted(get(&certificate, &key, version, Trust::default()).await, "matches no thumbprint");
    }
}

#[test]
fn a_client_certificate_of_version_1_is_taken_with_its_own_key() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let (key, another) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let text = BASE64_STANDARD.encode(version_1(&key));
    let certificate = format!("-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----\n");
    let with =
        |key: &KeyPair| client_identity(&Identity { certificate: certificate.clone(), key: key.serialize_pem() });
    assert!(with(&key).is_ok());
    assert!(with(&another).is_err_and(|problem| problem.contains("do not go together")));
}

#[tokio::test]
async fn a_certificate_that_its_ca_does_not_vouch_for_says_why() {
    let params = |name: &str, edit: fn(&mut CertificateParams)| {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        edit(&mut params);
        params
    };
    let as_ca: fn(&mut CertificateParams) = |params| params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(params("ca", as_ca), KeyPair::generate().unwrap()).unwrap();
    let (trust, key) = (Trust { ca_bundle: Some(authority.pem()), ..Trust::default() }, KeyPair::generate().unwrap());
    for (leaf, words) in [
        (params("127.0.0.1", as_ca), "CA:TRUE"),
        (params("127.0.0.1", |params| params.not_after = rcgen::date_time_ymd(2000, 1, 1)), "has expired"),
        (params("other.example", |_| {}), "this name is not among"),
    ] {
        assert_untrusted(
            get(leaf.signed_by(&key, &authority).unwrap().der(), &key, &TLS13, trust.clone()).await,
            words,
        );
    }
    assert_untrusted(get(&version_1(&key), &key, &TLS13, trust).await, "X.509 version 1");
}
