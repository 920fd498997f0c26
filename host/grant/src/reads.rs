//! Decides from a request's own bytes whether it only reads. Neither its method nor the plugin's word proves that.
//! Wherever a server might understand a request in another way than we do, it does not count as a read.

use capwasm_descriptor::ReadRule;
use quick_xml::events::Event;
use url::{Url, form_urlencoded};

pub const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
/// Servers and proxies take these in place of the method or the path, or unpack the body first.
const REWRITING_HEADERS: [&str; 6] = [
    "x-http-method-override",
    "x-http-method",
    "x-method-override",
    "x-original-url",
    "x-rewrite-url",
    "content-encoding",
];
const FORM: &str = "application/x-www-form-urlencoded";
const METHOD_PARAMETER: &str = "_method";
/// An encoded slash, dot, backslash or percent sign, a path parameter and an empty segment.
const AMBIGUOUS_IN_PATH: [&str; 6] = ["%2f", "%2e", "%5c", "%25", ";", "//"];
const MAX_PATTERN_BYTES: usize = 256;
/// How many `**` a path may have. Each multiplies the time that matching takes.
const MAX_OPEN_ENDS: usize = 2;

/// What would go out.
pub struct Sent<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    pub headers: &'a [(String, String)],
    pub body: &'a [u8],
}

impl Sent<'_> {
    pub fn is_read(&self, rules: &[ReadRule]) -> bool {
        rules.iter().any(|rule| self.matches(rule)) && self.is_plain()
    }

    fn matches(&self, rule: &ReadRule) -> bool {
        rule.method == self.method
            && rule.path.as_ref().is_none_or(|path| path_matches(&segments(path), &segments(self.url.path())))
            && rule.query.iter().all(|(name, values)| self.parameter(name).is_some_and(|one| values.contains(&one)))
            && (rule.soap.is_empty() || soap_operation(self.body).is_some_and(|name| rule.soap.contains(&name)))
    }

    fn is_plain(&self) -> bool {
        let path = self.url.path().to_ascii_lowercase();
        (self.body.is_empty() || !METHODS[..3].contains(&self.method))
            && !AMBIGUOUS_IN_PATH.iter().any(|text| path.contains(text))
            && !self.headers.iter().any(|(name, value)| changes_the_reading(name, value))
            && self.parameters().all(|(name, _)| !name.eq_ignore_ascii_case(METHOD_PARAMETER))
    }

    /// Those of the query and the body, whatever type the body claims. Some servers also split at a semicolon.
    fn parameters(&self) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, std::borrow::Cow<'_, str>)> {
        let sources = [self.url.query().unwrap_or_default().as_bytes(), self.body];
        sources.into_iter().flat_map(|source| source.split(|&byte| byte == b';')).flat_map(form_urlencoded::parse)
    }

    /// The value of a parameter that every server finds, and of which none could find a second, in any letter case.
    fn parameter(&self, wanted: &str) -> Option<String> {
        let is_form = self
            .headers
            .iter()
            .any(|(name, value)| name.eq_ignore_ascii_case("content-type") && value.starts_with(FORM));
        let mut certain = self.url.query_pairs().chain(form_urlencoded::parse(if is_form { self.body } else { &[] }));
        let (_, value) = certain.find(|(name, _)| name == wanted)?;
        let possible = self.parameters().filter(|(name, _)| name.trim().to_uppercase() == wanted.to_uppercase());
        (possible.count() == 1).then(|| value.into_owned())
    }
}

fn changes_the_reading(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('_', "-");
    if name != "content-type" {
        return REWRITING_HEADERS.contains(&name.as_str());
    }
    let value = value.to_ascii_lowercase().replace(['"', ' '], "");
    let is_usual = |parameter: &str| parameter == "charset=utf-8" || !parameter.starts_with("charset");
    value.contains("multipart") || !value.split(';').all(is_usual)
}

fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !segment.is_empty()).collect()
}

fn path_matches(pattern: &[&str], path: &[&str]) -> bool {
    match (pattern, path) {
        (["**"], _) => true,
        (["**", rest @ ..], _) => (0..=path.len()).any(|skipped| path_matches(rest, &path[skipped..])),
        ([wanted, pattern @ ..], [segment, path @ ..]) => {
            (*wanted == "*" || wanted == segment) && path_matches(pattern, path)
        }
        _ => pattern.is_empty() && path.is_empty(),
    }
}

/// The name of the only child of the only body of a SOAP envelope.
fn soap_operation(body: &[u8]) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(str::from_utf8(body).ok()?);
    let (mut depth, mut roots, mut bodies, mut is_in_body, mut operation) = (0_usize, 0, 0, false, None);
    loop {
        let (element, opens) = match reader.read_event().ok()? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::End(_) => {
                depth = depth.checked_sub(1)?;
                continue;
            }
            Event::Decl(declared) if declared.encoding().is_none_or(|name| name.is_ok_and(|name| is_utf8(&name))) => {
                continue;
            }
            Event::Text(_) | Event::GeneralRef(_) => continue,
            Event::Eof => return operation.filter(|_| (depth, roots, bodies) == (0, 1, 1)),
            // A DTD, a comment or a CDATA section could hide an element from one parser and not from another.
            _ => return None,
        };
        let name = element.local_name();
        let name: &str = name.as_ref();
        bodies += usize::from(name.eq_ignore_ascii_case("Body"));
        match depth {
            0 if name == "Envelope" => roots += 1,
            1 if ["Header", "Body"].contains(&name) => is_in_body = name == "Body",
            0 | 1 => return None,
            2 if is_in_body && operation.replace(name.to_owned()).is_some() => return None,
            _ => {}
        }
        depth += usize::from(opens);
    }
}

fn is_utf8(encoding: &str) -> bool {
    encoding.eq_ignore_ascii_case("utf-8")
}

pub fn check_rules(rules: &[ReadRule]) -> Result<(), String> {
    let is_pattern = |path: &str| {
        let parts = segments(path);
        path.starts_with('/')
            && path.len() <= MAX_PATTERN_BYTES
            && parts.iter().all(|part| ["*", "**"].contains(part) || !part.contains(['*', '?']))
            && parts.iter().filter(|part| **part == "**").count() <= MAX_OPEN_ENDS
    };
    for (index, rule) in rules.iter().enumerate() {
        if !METHODS.contains(&rule.method.as_str()) {
            return Err(format!("spec.reads[{index}].method must be one of {}", METHODS.join(", ")));
        }
        if !rule.path.as_deref().is_none_or(is_pattern) {
            return Err(format!(
                "spec.reads[{index}].path must begin with a slash, and have at most {MAX_PATTERN_BYTES} bytes and no \
                 query. Only a whole segment can be * or **, and ** can occur {MAX_OPEN_ENDS} times"
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
