//! GitOps tools apply the same manifest again and again. That must change nothing, in any version of any kind.

use anyhow::{Context, Result, ensure};
use capwasm_testbed::{
    CRD, ControlPlane, Flavor, Kube, Site, items, manifest, name, providers, status_code, text, variables,
};
use serde_json::{Value, json};

const SEEDS: &str = "tests/e2e/tests/e2e/operations/reapply.yaml";

/// What goes into each field.
#[derive(Clone, Copy)]
struct Filling {
    text: &'static str,
    number: u8,
    /// Whether a list's items get only their required fields, so that the others take defaults.
    has_bare_items: bool,
}

/// Older versions tell an empty value from none, and the stored ones do not.
const FILLINGS: [Filling; 3] = [
    Filling { text: "90s", number: 1, has_bare_items: false },
    Filling { text: "", number: 0, has_bare_items: false },
    Filling { text: "90s", number: 1, has_bare_items: true },
];

fn filled(schema: &Value, filling: Filling, is_bare: bool) -> Value {
    let choices = items(&schema["enum"]);
    match text(&schema["type"]) {
        _ if !choices.is_empty() => choices[usize::from(filling.number) % choices.len()].clone(),
        "object" => {
            let more = schema.get("additionalProperties").map(|values| ("a", values));
            let fields = schema["properties"].as_object().into_iter().flatten();
            let fields = fields.map(|(name, field)| (name.as_str(), field)).chain(more);
            let fields = fields.filter(|(name, _)| !is_bare || items(&schema["required"]).contains(&json!(name)));
            Value::Object(fields.map(|(name, field)| (name.to_owned(), filled(field, filling, is_bare))).collect())
        }
        "array" => json!([filled(&schema["items"], filling, filling.has_bare_items)]),
        "integer" | "number" => json!(filling.number),
        "boolean" => json!(filling.number > 0),
        _ => json!(filling.text),
    }
}

/// Puts back the seed's value at a path such as `spec.a[0].b` or, if it has that already, at the nearest one above.
fn retreat(object: &mut Value, seed: &Value, path: &str) {
    let mut pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
    while let Some((parent, last)) = pointer.rsplit_once('/') {
        match (object.pointer_mut(parent), seed.pointer(&pointer)) {
            (Some(Value::Object(fields)), wanted) if fields.get(last) != wanted => {
                fields.remove(last);
                return fields.extend(wanted.map(|wanted| (last.to_owned(), wanted.clone())));
            }
            _ => pointer.truncate(parent.len()),
        }
    }
}

/// Applies as much of the manifest as the schema and admission take, and leaves that in it.
async fn apply_what_is_taken(kube: &Kube, manifest: &mut Value, seed: &Value) -> Result<()> {
    loop {
        let error = match kube.apply(manifest).await {
            Err(error) if matches!(status_code(&error), Some(400 | 403 | 422 | 500)) && manifest != seed => {
                format!("{error:#}")
            }
            result => return result.map(drop),
        };
        let is_path = |letter: char| letter.is_alphanumeric() || ".[]".contains(letter);
        let mut paths = Vec::from_iter(
            error
                .split(|letter| !is_path(letter))
                .map(|word| word.trim_matches('.'))
                .filter(|word| word.starts_with("spec.")),
        );
        paths.sort_unstable();
        paths.dedup();
        if paths.is_empty() {
            paths.push("spec");
        }
        paths.iter().for_each(|path| retreat(manifest, seed, path));
    }
}

/// A kind of one of the plugins, and the least object of it.
struct Subject<'a> {
    kube: &'a Kube,
    crd: &'a Value,
    made: usize,
}

impl Subject<'_> {
    fn kind(&self, version: &Value) -> String {
        let spec = &self.crd["spec"];
        format!("{}/{}/{}", text(&spec["group"]), text(&version["name"]), text(&spec["names"]["kind"]))
    }

    fn stored(&self) -> &Value {
        items(&self.crd["spec"]["versions"]).iter().find(|version| version["storage"] == true).expect("one is stored")
    }

    fn manifest(&self, version: &Value, spec: &Value) -> Value {
        let (kind, paused) = (self.kind(version), json!({"cluster.x-k8s.io/paused": ""}));
        let (api_version, kind) = kind.rsplit_once('/').expect("it has a version");
        let metadata = json!({"name": format!("o{}-0", self.made), "annotations": paused});
        let mut spec = spec.clone();
        if kind == "Metal3Data" {
            // It is named after its template and index.
            spec["template"]["name"] = json!(format!("o{}", self.made));
        }
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
    }

    /// What the second apply changed, if anything.
    async fn reapply(&self, version: &Value, manifest: &Value) -> Result<Option<String>> {
        // As the host does, another manager writes in the stored version. The API server then converts in mid-merge.
        let label = json!({"metadata": {"labels": {"seen": "true"}}});
        self.kube.patch(&self.kind(self.stored()), name(manifest), label).await?;
        let state = |object: Value| json!([object["metadata"]["generation"], object["spec"]]);
        let before = state(self.kube.get(&self.kind(version), name(manifest)).await?);
        let after = self.kube.apply(manifest).await.map_or_else(|error| json!(format!("{error:#}")), state);
        Ok((after != before)
            .then(|| format!("{} {}\n  was {before}\n  is  {after}", self.kind(version), manifest["spec"])))
    }

    /// Tries the seed in each version, and then with each field of the spec added, as far as the API server accepts it.
    async fn drifts(&mut self, seed: &Value, inner: &str) -> Result<(Vec<String>, usize)> {
        let (crd, mut drifts, mut fields) = (self.crd, Vec::new(), 0);
        for version in items(&crd["spec"]["versions"]) {
            let schema = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
            let mut specs = vec![seed.clone()];
            for filling in FILLINGS {
                let whole = filled(schema, filling, false);
                for (field, value) in whole.pointer(inner).and_then(Value::as_object).into_iter().flatten() {
                    let mut spec = seed.clone();
                    spec.pointer_mut(inner).context("the seed has no spec")?[field] = value.clone();
                    specs.extend(Some(spec).filter(|spec| !specs.contains(spec)));
                }
            }
            // Nothing is converted for the stored version, so one object with all the fields stands for them.
            if version == self.stored() {
                specs = vec![seed.clone(), filled(schema, FILLINGS[2], false)];
            }
            for spec in specs {
                let least = self.manifest(version, seed);
                let mut manifest = self.manifest(version, &spec);
                self.made += 1;
                apply_what_is_taken(self.kube, &mut manifest, &least).await?;
                fields += usize::from(manifest != least);
                drifts.extend(self.reapply(version, &manifest).await?);
            }
        }
        Ok((drifts, fields))
    }
}

#[tokio::test]
async fn a_second_unchanged_apply_changes_nothing_in_any_version_of_any_kind() -> Result<()> {
    let plane = ControlPlane::private(Flavor::Light).await?;
    let kube = plane.namespace("reapply").await?;
    let seeds = manifest::read(SEEDS, &variables([("NAMESPACE", kube.namespace())]))?.remove(0);
    let mut sites = Vec::new();
    for provider in providers::ALL {
        sites.push(Site::start(&plane, *provider, &kube).await?);
    }
    let host = sites.iter().fold(plane.host(), |host, site| host.plugin(site.name())).webhooks().start().await?;
    for site in &sites {
        host.watching(kube.wait_for_plugin(site.name())).await?;
    }
    let (mut drifts, mut fields) = (Vec::new(), 0);
    for crd in kube.list_labelled(CRD, "wasm.cluster.x-k8s.io/plugin").await? {
        kube.wait_for_kind(&format!("{}.{}", text(&crd["spec"]["names"]["kind"]), text(&crd["spec"]["group"]))).await?;
        let group = text(&crd["spec"]["group"]).trim_end_matches(".cluster.x-k8s.io");
        let kind = text(&crd["spec"]["names"]["kind"]);
        let (seed, inner) = match seeds.get(format!("{kind}.{group}")) {
            Some(seed) => (seed.clone(), ""),
            None => {
                let seed = &seeds[format!("{}.{group}", kind.trim_end_matches("Template"))];
                ensure!(seed.is_object(), "reapply.yaml has no {kind}.{group}");
                (json!({"template": {"spec": seed}}), "/template/spec")
            }
        };
        let mut subject = Subject { kube: &kube, crd: &crd, made: 0 };
        let found = subject.drifts(&seed, inner).await.unwrap_or_else(|error| (vec![format!("{error:#}")], 0));
        drifts.extend(found.0);
        fields += found.1;
    }
    assert!(drifts.is_empty(), "{} of {fields} changed:\n{}", drifts.len(), drifts.join("\n"));
    assert!(fields > 300, "only {fields} fields were taken");
    Ok(())
}
