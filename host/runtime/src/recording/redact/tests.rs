use super::*;
use proptest::{prelude::*, test_runner::RngSeed};

fn with_redactor<T>(test: impl FnOnce(&mut Redactor) -> T) -> T {
    test(&mut Redactor { known: &Masker::default(), parts: Masker::default() })
}

#[test]
fn a_stand_in_has_the_form_of_its_secret() {
    for (secret, expected) in [
        ("abc", "[masked]"),
        ("user: name", "[masked]"),
        ("false\n", "false"),
        ("https://me:pw@cloud.example:8443/client/api?key=1", "https://masked.invalid/client/api"),
        (r#"{"ticket":"abcd","expires":5}"#, r#"{"expires":5,"ticket":"[masked]"}"#),
        ("url = http://a.example\npassword: 'abcd'\n", "url = http://masked.invalid\npassword: \"[masked]\"\n"),
        ("-----BEGIN KEY-----\nQUJDRA==\n-----END KEY-----", "[masked]"),
    ] {
        assert_eq!(with_redactor(|redactor| redactor.stand_in(secret)), expected);
    }
}

#[test]
fn signatures_cookies_and_echoed_bootstrap_data_are_masked_though_no_call_named_them() {
    let data = BASE64_STANDARD.encode("#cloud-config\nwrite_files: [the cluster's key]\n");
    let mut request = HttpRequest {
        method: "POST".to_owned(),
        url: "https://a.example/api?command=list&signature=c2ln%3D&zone=1".to_owned(),
        headers: vec![("Set-Cookie".to_owned(), "session=\"abc\"; Path=/".to_owned())],
        body: format!("<value>{data}</value>").into_bytes(),
        trust: Default::default(),
        identity: None,
        operation: None,
        milliseconds: None,
    };
    with_redactor(|redactor| redactor.mask_request(&mut request));
    assert_eq!(request.url, "https://a.example/api?command=list&signature=[masked]&zone=1");
    assert_eq!(request.headers[0].1, "session=[masked]");
    assert_eq!(request.body, b"<value>W21hc2tlZF0=</value>");
    let reply = with_redactor(|redactor| redactor.mask(r#"{"rootPassword": "a\"b", "token": "", "name": "a"}"#));
    assert_eq!(reply, r#"{"rootPassword": "[masked]", "token": "", "name": "a"}"#);
}

#[test]
fn another_machines_bootstrap_data_is_masked_in_any_format_but_ids_and_paths_stay() {
    let mask = |text: &str| with_redactor(|redactor| redactor.mask(text));
    for data in [
        "version: v1alpha1\nmachine:\n  ca: a-key??>\n",
        "#!/bin/sh\necho 'a-kéy' > /ca\n",
        "{\n  \"ignition\": \"a-key\"}",
    ] {
        let encoded = BASE64_STANDARD.encode(data);
        for spelt in [encoded.clone(), encoded.replace('/', "\\/"), encoded.replace('+', "%2B").replace('=', "%3D")] {
            assert_eq!(mask(&format!("<a>{spelt}</a>")), "<a>W21hc2tlZF0=</a>", "{spelt}");
        }
        assert_eq!(mask(&json!({"userData": data}).to_string()), r#"{"userData":"[masked]"}"#);
    }
    let plain = "/cloudapi/v6/datacenters/0123456789abcdef0123456789abcdef RetrievePropertiesExResponse";
    assert_eq!(mask(plain), plain);
}

#[test]
fn a_vms_metadata_stays_for_the_replay_but_its_user_data_does_not() {
    let entry = |key: &str, value: &str| format!(r#"<key>guestinfo.{key}</key><value type="string">{value}</value>"#);
    let document = BASE64_STANDARD.encode("instance-id: m1\nlocal-hostname: m1\n");
    let masked =
        with_redactor(|redactor| redactor.mask(&(entry("metadata", &document) + &entry("userdata", &document))));
    assert_eq!(masked, entry("metadata", &document) + &entry("userdata", "W21hc2tlZF0="));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_part_of_a_document_survives_in_its_stand_in_or_elsewhere(secret in "[A-Z0-9:=/ ]{8,24}Q") {
        for document in [json!({"token": secret}).to_string(), format!("user: me\ntoken: {secret}\n")] {
            let texts = with_redactor(|redactor| [redactor.stand_in(&document), redactor.mask(&secret)]);
            prop_assert!(texts.iter().all(|text| !text.contains(secret.trim())), "{texts:?}");
        }
    }
}
