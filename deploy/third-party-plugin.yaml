# Adds the plugins at the root of somebody else's image to the bundled ones:
#   kubectl -n capwasm-system patch deployment capwasm --type json --patch-file third-party-plugin.yaml \
#     --output 'jsonpath={.spec.template.spec.volumes[0].image.reference}' --allow-missing-template-keys=false
#
# It needs the feature gate ImageVolume, and a container runtime that has image volumes. Without the gate, the API server
# drops the volume silently, so this command fails with "volumes is not found". The bundled plugins then run as before.
# Undo it with `kubectl rollout undo`, and use pulled-plugin.yaml, which needs neither.
#
# Each `add` of a list would replace the whole list, so the patch fails if the Deployment has one of them already.
# Then drop that list's `test`, and add its item with /- at the end of the path.
- {op: test, path: /spec/template/spec/volumes, value: null}
- {op: test, path: /spec/template/spec/containers/0/volumeMounts, value: null}
- op: add
  path: /spec/template/spec/volumes
  value:
    - name: acme
      image:
        reference: registry.example/acme/plugin:v1.0.0
- op: add
  path: /spec/template/spec/containers/0/volumeMounts
  value:
    - name: acme
      mountPath: /acme
      readOnly: true
# Unlike an argument, a variable is left alone when the next release's manifests are applied. Colons separate directories.
- op: add
  path: /spec/template/spec/containers/0/env/-
  value: {name: CAPWASM_EXTRA_PLUGIN_DIRS, value: /acme}
