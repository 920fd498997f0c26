# Pulls a plugin from a registry before the host starts, and runs it beside the bundled ones. Set both images, then:
#   kubectl -n capwasm-system patch deployment capwasm --type json --patch-file pulled-plugin.yaml
# For a private registry, first:
#   kubectl -n capwasm-system create secret docker-registry plugin-registry --docker-server=registry.example ...
#
# If the registry is out, the pod starts without this plugin. Restart it once the registry is back.
#
# Each `add` of a list would replace the whole list, so the patch fails if the Deployment has one of them already.
# Then drop that list's `test`, and add its items one by one, with /- at the end of the path.
- {op: test, path: /spec/template/spec/initContainers, value: null}
- {op: test, path: /spec/template/spec/volumes, value: null}
- {op: test, path: /spec/template/spec/containers/0/volumeMounts, value: null}
- op: add
  path: /spec/template/spec/initContainers
  value:
    - name: pull-acme
      # The host's own image.
      image: registry.example/capwasm:v0.1.0
      args: [plugin, pull, "registry.example/team/acme:v1.0.0", --output=/pulled, --optional]
      env:
        - {name: DOCKER_CONFIG, value: /credentials}
      volumeMounts:
        - {name: pulled, mountPath: /pulled}
        - {name: credentials, mountPath: /credentials, readOnly: true}
      resources:
        requests: {cpu: 50m, memory: 64Mi}
        limits: {memory: 256Mi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
- op: add
  path: /spec/template/spec/volumes
  value:
    - name: pulled
      emptyDir: {}
    - name: credentials
      secret:
        secretName: plugin-registry
        optional: true
        items:
          - {key: .dockerconfigjson, path: config.json}
- op: add
  path: /spec/template/spec/containers/0/volumeMounts
  value:
    - {name: pulled, mountPath: /pulled, readOnly: true}
# Unlike an argument, a variable is left alone when the next release's manifests are applied. Colons separate directories.
- op: add
  path: /spec/template/spec/containers/0/env/-
  value: {name: CAPWASM_EXTRA_PLUGIN_DIRS, value: /pulled}
