//! Just enough of an XML tree for vSphere: text or children, `xsi:type`, and the `type` of an object reference.
//!
//! A tree rather than typed structs, because a device is edited by sending it back as it was read, with whatever
//! fields that vCenter's version has.

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

/// Far beyond any real reply, and shallow enough for recursion over the tree.
const MAX_DEPTH: usize = 200;

/// A managed object reference.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ref {
    pub kind: String,
    pub id: String,
}

impl Ref {
    pub fn new(kind: &str, id: &str) -> Self {
        Self { kind: kind.to_owned(), id: id.to_owned() }
    }

    pub fn is_vm(&self) -> bool {
        self.kind == "VirtualMachine"
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        text.split_once(':').map(|(kind, id)| Self::new(kind, id))
    }
}

impl Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind, self.id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub xsi_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ref_kind: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Element>,
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn leaf(name: &str, text: impl Display) -> Self {
        Self { text: text.to_string(), ..Self::new(name) }
    }

    pub fn typed(self, xsi_type: &str) -> Self {
        Self { xsi_type: Some(xsi_type.to_owned()), ..self }
    }

    pub fn renamed(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub fn with(self, child: Element) -> Self {
        self.with_all([child])
    }

    pub fn with_all(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn field(self, name: &str, text: impl Display) -> Self {
        self.with(Self::leaf(name, text))
    }

    /// One child per value, so none for `None`.
    pub fn fields(self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        self.with_all(values.into_iter().map(|value| Self::leaf(name, value)))
    }

    pub fn reference(self, name: &str, object: &Ref) -> Self {
        self.with(Self { ref_kind: Some(object.kind.clone()), ..Self::leaf(name, &object.id) })
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The first descendant along a dotted path.
    pub fn get(&self, path: &str) -> Option<&Element> {
        path.split('.').try_fold(self, Self::child)
    }

    /// The text along a dotted path, or nothing.
    pub fn text_at(&self, path: &str) -> &str {
        self.get(path).map_or("", |element| &element.text)
    }

    /// Its `xsi:type` without a prefix, or nothing.
    pub fn type_name(&self) -> &str {
        self.xsi_type.as_deref().and_then(|name| name.rsplit(':').next()).unwrap_or_default()
    }

    pub fn to_ref(&self) -> Option<Ref> {
        Some(Ref::new(self.ref_kind.as_deref()?, &self.text))
    }

    /// Writes it with `attributes`, which must be XML already, in its start tag.
    pub fn to_xml(&self, attributes: &str) -> String {
        let mut xml = String::new();
        self.write(attributes, &mut xml);
        xml
    }

    fn write(&self, attributes: &str, xml: &mut String) {
        xml.extend(["<", &self.name, attributes]);
        for (name, value) in [(" xsi:type=\"", &self.xsi_type), (" type=\"", &self.ref_kind)] {
            if let Some(value) = value {
                xml.extend([name, &escape(value), "\""]);
            }
        }
        xml.push('>');
        // A parser would turn a bare carriage return into a line feed.
        for (index, line) in self.text.split('\r').enumerate() {
            xml.extend([if index == 0 { "" } else { "&#13;" }, &escape(line)]);
        }
        self.children.iter().for_each(|child| child.write("", xml));
        xml.extend(["</", &self.name, ">"]);
    }

    /// The root element of a complete document.
    pub fn parse(xml: &str) -> Option<Element> {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Element> = Vec::new();
        loop {
            match (reader.read_event().ok()?, open.last_mut()) {
                (Event::Start(tag), _) => open.push(Self::start(&tag)?),
                (Event::Text(text), Some(element)) => element.text.push_str(&text.xml10_content()),
                (Event::CData(text), Some(element)) => element.text.push_str(&text.xml10_content()),
                (Event::GeneralRef(name), Some(element)) => {
                    element.text.push_str(&unescape(&format!("&{};", &*name)).ok()?);
                }
                (Event::End(_), _) => {
                    let mut element = open.pop()?;
                    if !element.children.is_empty() {
                        element.text.clear();
                    }
                    match open.last_mut() {
                        Some(parent) => parent.children.push(element),
                        None => return Some(element),
                    }
                }
                (Event::Eof, _) => return None,
                _ => {}
            }
            if open.len() > MAX_DEPTH {
                return None;
            }
        }
    }

    fn start(tag: &BytesStart) -> Option<Element> {
        let mut element = Self::new(tag.local_name().into_inner());
        // The reader takes anything for a name, and a name is written back as it is.
        let is_markup = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_-.".contains(&byte);
        if element.name.is_empty() || element.name.bytes().any(is_markup) {
            return None;
        }
        // The check for repeated attributes would allocate for each element that has any.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.ok()?;
            if attribute.key.local_name().into_inner() == "type" {
                let slot = if attribute.key.prefix().is_some() { &mut element.xsi_type } else { &mut element.ref_kind };
                *slot = Some(unescape(&attribute.value).ok()?.into_owned());
            }
        }
        Some(element)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_artifacts::fuzz::Fuzzer;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn tree() -> impl Strategy<Value = Element> {
        let attribute = || prop::option::of("[a-zA-Z:<&\"]{1,6}");
        let leaf = ("[a-z]{1,4}", attribute(), attribute(), "(\\PC|[\r\n\t<>&'\"]){0,12}")
            .prop_map(|(name, xsi_type, ref_kind, text)| Element { name, xsi_type, ref_kind, text, children: vec![] });
        leaf.prop_recursive(3, 16, 4, |inner| {
            prop::collection::vec(inner, 0..4).prop_map(|children| Element::new("parent").with_all(children))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_stays_text_in_a_round_trip(element in tree()) {
            prop_assert_eq!(Element::parse(&element.to_xml("")), Some(element));
        }

        #[test]
        fn a_document_that_is_cut_short_is_no_document(element in tree(), cut in any::<prop::sample::Index>()) {
            let xml: Vec<char> = element.to_xml("").chars().collect();
            prop_assert_eq!(Element::parse(&String::from_iter(&xml[..cut.index(xml.len())])), None);
        }
    }

    #[test]
    fn prefixes_and_indentation_are_dropped() {
        let xml = r#"<?xml version="1.0"?><s:a xmlns:s="x">
            <val i:type="v:ManagedObjectReference" type="Folder">group-v3</val><none/>
        </s:a>"#;
        let root = Element::parse(xml).unwrap();
        assert_eq!((root.name.as_str(), root.text.as_str(), root.children.len()), ("a", "", 2));
        assert_eq!(root.get("val").unwrap().to_ref(), Some(Ref::new("Folder", "group-v3")));
        assert_eq!(root.get("val").unwrap().type_name(), "ManagedObjectReference");
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert_eq!(Element::parse(&format!("{}{}", "<a>".repeat(100_000), "</a>".repeat(100_000))), None);
    }

    #[test]
    fn a_name_that_could_not_be_written_back_is_refused() {
        for xml in ["<a:b:c/>", "<a:/>", "<a:!b/>", "<a:?b/>", "<a/ ></a/>"] {
            assert_eq!(Element::parse(xml), None, "{xml}");
        }
    }

    #[test]
    fn fuzz_what_is_read_can_be_sent_back_unchanged() {
        let corpus = &[
            r#"<?xml version="1.0"?><s:a xmlns:s="x"> <val i:type="v:Ref" type='Folder'>group-v3</val><none/></s:a>"#,
            "<a><!-- note --><b>1 &lt; 2&#13;&#x41;\r\n</b><c><![CDATA[<&>]]></c></a>",
            r#"<!DOCTYPE a [<!ENTITY e "f">]><a type="&quot;">text</a>"#,
        ];
        #[rustfmt::skip]
        let tokens = &[
            "<a>", "</a>", "<a/>", "<", ">", "/", ":", "=", "\"", "'", " ", "&", ";", "&#", "&amp;", "&e;", "<!--",
            "-->", "<![CDATA[", "]]>", "<?", "?>", "<!DOCTYPE ", " type=\"t\"",
        ];
        Fuzzer { corpus, tokens, cases: 3000 }.run_text(|xml| {
            let Some(element) = Element::parse(xml) else { return false };
            assert_eq!(Element::parse(&element.to_xml("")), Some(element));
            true
        });
    }
}
