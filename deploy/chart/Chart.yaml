apiVersion: v2
name: capwasm
description: One operator that runs Cluster API infrastructure providers as sandboxed WebAssembly components
type: application
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">= 1.33.0-0"
keywords: [cluster-api, webassembly]
