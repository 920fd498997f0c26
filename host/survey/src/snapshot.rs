//! A cluster's objects, each read at most once, so that passes see one state however the cluster moves on.

use capwasm_contract::{Object, ObjectExt, Selector, names};
use capwasm_descriptor::{ApiKind, Scope};
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{Environment, MAX_WORKLOAD_LIST_BYTES, ObjectStore, Plugin, locked};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

type Place = (ApiKind, String, String);

pub enum Source {
    Management(Arc<dyn Environment>, Arc<Plugin>),
    Workload(Arc<dyn ObjectStore>),
}

pub struct Snapshot {
    source: Source,
    /// With what has been written on top. `None` is an object that is known not to be there.
    objects: Mutex<BTreeMap<Place, Option<Object>>>,
    /// The lists that have been read, each of one namespace or of all.
    listed: Mutex<BTreeSet<(ApiKind, Option<String>)>>,
    /// Kinds that count as served, with whether they are namespaced: the plugin may not be installed yet.
    assumed: Mutex<BTreeMap<ApiKind, bool>>,
}

impl Snapshot {
    pub fn new(source: Source) -> Arc<Self> {
        let mut assumed = BTreeMap::new();
        if let Source::Management(_, plugin) = &source {
            assumed
                .extend(plugin.descriptor.kinds.iter().map(|kind| (kind.api_kind(), kind.scope == Scope::Namespaced)));
            assumed.extend([names::cluster(), names::machine()].map(|kind| (kind, true)));
        }
        Arc::new(Self { source, objects: Mutex::default(), listed: Mutex::default(), assumed: assumed.into() })
    }

    fn store(&self) -> &dyn ObjectStore {
        match &self.source {
            Source::Management(world, _) => world.objects(),
            Source::Workload(store) => &**store,
        }
    }

    pub async fn is_namespaced(&self, kind: &ApiKind) -> Result<bool, CallError> {
        let assumed = locked(&self.assumed).get(kind).copied();
        if let Some(assumed) = assumed { Ok(assumed) } else { self.store().is_namespaced(kind).await }
    }

    /// The same, but a kind that is not served counts as a namespaced one from now on.
    pub async fn serve(&self, kind: &ApiKind) -> Result<bool, CallError> {
        match self.is_namespaced(kind).await {
            Err(error) if error.code == ErrorCode::UnknownKind => {
                Ok(*locked(&self.assumed).entry(kind.clone()).or_insert(true))
            }
            known => known,
        }
    }

    pub async fn get(&self, kind: &ApiKind, namespace: &str, name: &str) -> Result<Option<Object>, CallError> {
        let place = (kind.clone(), namespace.to_owned(), name.to_owned());
        if let Some(known) = locked(&self.objects).get(&place) {
            return Ok(known.clone());
        }
        // Passes ask for most of these, and one request for all is quicker than one for each.
        if locked(&self.assumed).contains_key(kind) {
            self.load(kind, Some(namespace).filter(|namespace| !namespace.is_empty())).await?;
        }
        let found = match self.is_listed(kind, Some(namespace)) {
            true => None,
            false => self.store().get(kind, namespace, name, Freshness::Live).await?,
        };
        Ok(locked(&self.objects).entry(place).or_insert(found).clone())
    }

    /// Sorted by namespace and name.
    pub async fn list(&self, kind: &ApiKind, namespace: Option<&str>) -> Result<Vec<Object>, CallError> {
        let is_namespaced = self.is_namespaced(kind).await?;
        let namespace = namespace.filter(|_| is_namespaced);
        self.load(kind, namespace).await?;
        let (objects, first) =
            (locked(&self.objects), (kind.clone(), namespace.unwrap_or_default().to_owned(), String::new()));
        let within = objects
            .range(first..)
            .take_while(|((one, place, _), _)| one == kind && namespace.is_none_or(|wanted| wanted == place));
        Ok(within.filter_map(|(_, object)| object.clone()).collect())
    }

    /// In memory only. An object that is being deleted and has no finalizer is gone.
    pub fn put(&self, object: &Object) {
        let place = (object.api_kind(), object.namespace().to_owned(), object.name().to_owned());
        let is_gone = object.is_deleting() && object.finalizers().is_empty();
        locked(&self.objects).insert(place, (!is_gone).then(|| object.clone()));
    }

    fn is_listed(&self, kind: &ApiKind, namespace: Option<&str>) -> bool {
        let listed = locked(&self.listed);
        [None, namespace].into_iter().any(|scope| listed.contains(&(kind.clone(), scope.map(str::to_owned))))
    }

    async fn load(&self, kind: &ApiKind, namespace: Option<&str>) -> Result<(), CallError> {
        if self.is_listed(kind, namespace) {
            return Ok(());
        }
        let found = match self.read_list(kind, namespace).await {
            Err(error) if error.code == ErrorCode::UnknownKind && locked(&self.assumed).contains_key(kind) => {
                Vec::new()
            }
            found => found?,
        };
        let mut objects = locked(&self.objects);
        for object in found {
            objects
                .entry((kind.clone(), object.namespace().to_owned(), object.name().to_owned()))
                .or_insert(Some(object));
        }
        locked(&self.listed).insert((kind.clone(), namespace.map(str::to_owned)));
        Ok(())
    }

    /// An older controller may not serve the version that the plugin stores, and a stopped one cannot convert to it.
    async fn read_list(&self, kind: &ApiKind, namespace: Option<&str>) -> Result<Vec<Object>, CallError> {
        let (store, all) = (self.store(), Selector::default());
        let Source::Management(_, plugin) = &self.source else {
            return store.list_within(kind, namespace, &all, Freshness::Live, MAX_WORKLOAD_LIST_BYTES).await;
        };
        let mut failure = match store.list(kind, namespace, &all, Freshness::Live).await {
            Ok(found) => return Ok(found),
            Err(failure) => failure,
        };
        let own = plugin.descriptor.kind(&kind.group_kind());
        for version in own.into_iter().flat_map(|own| own.versions.iter().skip(1)) {
            let other = ApiKind::new(&format!("{}/{}", kind.group_kind().group, version.name), &kind.kind);
            match store.list(&other, namespace, &all, Freshness::Live).await {
                Ok(mut found) => {
                    for object in &mut found {
                        *object = converted(plugin, object, kind).await?;
                    }
                    return Ok(found);
                }
                Err(error) if failure.code == ErrorCode::UnknownKind => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }
}

pub async fn converted(plugin: &Plugin, object: &Object, kind: &ApiKind) -> Result<Object, CallError> {
    let failed =
        |problem: String| ErrorCode::Invalid.because(format!("cannot convert {} to {kind}: {problem}", object.key()));
    let text = plugin.convert(object, &kind.api_version).await.map_err(|error| failed(error.to_string()))?;
    Object::parse(text.get()).map_err(|error| failed(error.to_string()))
}
