use super::*;
use proptest::{prelude::*, test_runner::RngSeed};

fn is_read(line: &str, headers: &[(&str, &str)], body: &str) -> bool {
    let rules = [
        ReadRule::new("GET", "/api/**"),
        ReadRule::new("POST", "/**/nodes/*/ticket"),
        ReadRule::new("POST", "/client").query("command", &["listZones"]),
        ReadRule::new("POST", "/sdk").soap(&["Find"]),
    ];
    let (method, path) = line.split_once(' ').unwrap();
    let url = Url::parse(&format!("https://cloud.example{path}")).unwrap();
    let headers = Vec::from_iter(headers.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    Sent { method, url: &url, headers: &headers, body: body.as_bytes() }.is_read(&rules)
}

fn envelope(content: &str) -> String {
    format!(r#"<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="urn:s">{content}</s:Envelope>"#)
}

#[test]
fn a_request_that_a_rule_describes_is_a_read() {
    let soap = envelope("<s:Header><id>1</id></s:Header><s:Body> <Find><name>a &amp; b</name></Find></s:Body>");
    for (line, body) in [
        ("GET /api", ""),
        ("GET /api/servers/1?depth=2", ""),
        ("POST /proxy/nodes/a/ticket", "user=a"),
        ("POST /client?command=listZones", ""),
        ("POST /sdk", &soap),
    ] {
        assert!(is_read(line, &[("Content-Type", "text/xml; charset=\"utf-8\"")], body), "{line} {body}");
    }
    assert!(is_read("POST /client", &[("Content-Type", FORM)], "name=a&command=listZones"));
}

#[test]
fn no_disguise_makes_a_change_a_read() {
    for (line, body) in [
        ("DELETE /api/servers/1", ""),
        ("GET /apix", ""),
        ("GET /api/../stop", ""),
        ("GET /api/%2e%2e/stop", ""),
        ("GET /api/..%2Fstop", ""),
        ("GET /api/..;/stop", ""),
        ("GET /api/servers?_method=DELETE", ""),
        ("GET /api/servers", "{}"),
        ("POST /nodes/a/b/ticket", ""),
        ("POST /nodes/a/ticket", "_METHOD=DELETE"),
        ("POST /client", ""),
        ("POST /client", r#"{"create": "&command=listZones&"}"#),
        ("POST /client?a=1;command=listZones", ""),
        ("POST /client?command=listZones&command=destroy", ""),
        ("POST /client?command=listZones&COMMAND=destroy", ""),
        ("POST /client?command=listZones&a=1;command=destroy", ""),
        ("POST /client?command=listZones", "%63ommand=destroy"),
        ("POST /client?command=listZonesAndDestroy", ""),
    ] {
        assert!(!is_read(line, &[], body), "{line} {body}");
    }
    for header in [
        ("X-HTTP-Method-Override", "DELETE"),
        ("X_HTTP_Method", "DELETE"),
        ("Content-Encoding", "gzip"),
        ("Content-Type", "multipart/form-data; boundary=a"),
        ("Content-Type", "text/plain; charset=utf-16"),
    ] {
        assert!(!is_read("POST /client?command=listZones", &[header], ""), "{header:?}");
    }
    let find = envelope("<Body><Find/></Body>");
    for body in [
        envelope("<Body><Destroy><Find/></Destroy></Body>"),
        envelope("<Body><Find/><Destroy/></Body>"),
        envelope("<Body><Find/></Body><Body><Destroy/></Body>"),
        envelope("<Header><body><Destroy/></body></Header><Body><Find/></Body>"),
        envelope("<Header><Find/></Header><Body/>"),
        envelope("<Body><!--<Destroy/>--><Find/></Body>"),
        format!("<!DOCTYPE a [<!ENTITY b 'c'>]>{find}"),
        find.replace("UTF-8", "UTF-7"),
        find.replace("</s:Envelope>", ""),
        find.repeat(2),
    ] {
        assert!(!is_read("POST /sdk", &[], &body), "{body}");
    }
}

#[test]
fn a_malformed_rule_is_named() {
    for (method, path, field) in [("get", "/", "method"), ("GET", "api", "path"), ("GET", "/vm-*", "path")] {
        let problem = check_rules(&[ReadRule::new(method, path)]).unwrap_err();
        assert!(problem.starts_with(&format!("spec.reads[0].{field} ")), "{problem}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_added_to_a_change_it_stays_one(
        parts in prop::collection::vec(
            "</?(Body|Find|Header|Envelope)/?>|<!--|-->|&|;|=|command=listZones|%3[bd]|\\PC{0,3}", 0..8),
        split in 0..8_usize,
    ) {
        let (before, after) = parts.split_at(split.min(parts.len()));
        let (before, after) = (before.concat(), after.concat());
        let soap = envelope(&format!("{before}<Body><Destroy/></Body>{after}"));
        prop_assert!(!is_read("POST /sdk", &[], &soap), "{soap}");
        let form = format!("{before}&command=destroy&{after}");
        prop_assert!(!is_read("POST /client", &[], &form), "{form}");
    }
}
