version: 1
description: A workload cluster gets a Service that leads to the Supervisor, and follows its address.
include: [shared/supervisor.yaml]
steps:
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: cluster-info, namespace: kube-public}
      data: {kubeconfig: "clusters: [{name: '', cluster: {server: 'https://198.51.100.7:6443'}}]"}
  - load: shared/supervisor-cluster.yaml
  - load:
      file: shared/supervisor-machine.yaml
      with: {NAME: leader}
      patch:
        VSphereMachine: &control-plane {metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}
        Machine: *control-plane
  - settle
  - expect:
      conditions: {VSphereCluster.vmware.infrastructure.cluster.x-k8s.io/c1: {ServiceDiscoveryReady: true}}
      objects:
        Service/default/supervisor@c1: {spec: {clusterIP: None, ports: [{port: 6443, targetPort: 6443}]}}
        Endpoints/default/supervisor@c1: {spec: null, subsets: [{addresses: [{ip: 198.51.100.7}], ports: [{port: 6443}]}]}
  - stop: workload
  - apply:
      apiVersion: v1
      kind: Service
      metadata: {name: kube-apiserver-lb-svc, namespace: kube-system}
      status: {loadBalancer: {ingress: [{ip: 198.51.100.8}]}}
  - reconcile: VSphereCluster.vmware.infrastructure.cluster.x-k8s.io/c1
  - expect:
      conditions: {VSphereCluster.vmware.infrastructure.cluster.x-k8s.io/c1: {Ready: true, ServiceDiscoveryReady: false}}
  - start: workload
  - settle
  - expect:
      objects: {Endpoints/default/supervisor@c1: {subsets: [{addresses: [{ip: 198.51.100.8}]}]}}
