version: 1
steps:
  - load: {file: plain-cluster.yaml, patch: {CloudStackCluster: {spec: {syncWithACS: true}}}}
