apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: capc-system}
stringData: {api-url: "${CLOUDSTACK_API_URL}", api-key: "${CLOUDSTACK_API_KEY}", secret-key: "${CLOUDSTACK_SECRET_KEY}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackCluster
metadata:
  name: c1
  finalizers: [cloudstackcluster.infrastructure.cluster.x-k8s.io, ckscluster.infrastructure.cluster.x-k8s.io]
spec:
  syncWithACS: true
  controlPlaneEndpoint: {host: "${CLOUDSTACK_FIRST_FREE_ADDRESS}", port: 6443}
  failureDomains:
    - {name: fd1, acsEndpoint: {name: keys, namespace: capc-system}, zone: {name: zone-1, network: {name: net}}}
status: {ready: true, failureDomains: {fd1: {controlPlane: true, attributes: {MetaHashName: a28b9144b1f00d7608eeb353d69a6dad}}}}
---
action: call
body:
  command: createNetwork
  adoptable: true
  id: 0a0a0a0a-0000-4000-8000-000000000003
  parameters: {name: net, zoneid: zone-1, networkofferingid: DefaultIsolatedNetworkOfferingWithSourceNatService}
---
action: call
body:
  command: createTags
  adoptable: true
  parameters: {resourceids: net, resourcetype: Network, "tags[0].key": created_by_CAPC, "tags[0].value": "1",
    "tags[1].key": "CAPC_cluster_${CloudStackCluster_UID}", "tags[1].value": "1"}
---
action: call
body:
  command: associateIpAddress
  adoptable: true
  parameters: {networkid: net, ipaddress: "${CLOUDSTACK_FIRST_FREE_ADDRESS}"}
---
action: call
body:
  command: createTags
  adoptable: true
  parameters: {resourceids: "${CLOUDSTACK_FIRST_FREE_ADDRESS}", resourcetype: PublicIpAddress,
    "tags[0].key": created_by_CAPC, "tags[0].value": "1"}
---
action: call
body:
  command: createLoadBalancerRule
  adoptable: true
  parameters: {name: Kubernetes_API_Server, algorithm: roundrobin, publicport: "6443", privateport: "6443",
    networkid: net, publicipid: "${CLOUDSTACK_FIRST_FREE_ADDRESS}"}
---
action: call
body:
  command: createEgressFirewallRule
  adoptable: true
  parameters: {networkid: net, protocol: tcp}
---
action: call
body:
  command: createEgressFirewallRule
  adoptable: true
  parameters: {networkid: net, protocol: udp}
---
action: call
body:
  command: createEgressFirewallRule
  adoptable: true
  parameters: {networkid: net, protocol: icmp, icmptype: "-1", icmpcode: "-1"}
---
action: call
body:
  command: deployVirtualMachine
  adoptable: true
  id: 0a0a0a0a-0000-4000-8000-000000000004
  parameters: {name: m, zoneid: zone-1, networkids: net, serviceofferingid: small, templateid: ubuntu-kube}
---
action: call
body:
  command: assignToLoadBalancerRule
  adoptable: true
  parameters: {id: Kubernetes_API_Server, virtualmachineids: m}
---
action: call
body:
  command: createKubernetesCluster
  adoptable: true
  id: 0a0a0a0a-0000-4000-8000-000000000005
  parameters: {name: "c1 - c1 - ${CloudStackCluster_UID}", zoneid: zone-1, networkid: net, clustertype: ExternalManaged}
---
action: call
body:
  command: addVirtualMachinesToKubernetesCluster
  parameters: {id: 0a0a0a0a-0000-4000-8000-000000000005, virtualmachineids: 0a0a0a0a-0000-4000-8000-000000000004, iscontrolnode: "true"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackFailureDomain
metadata:
  name: a28b9144b1f00d7608eeb353d69a6dad
  labels: {cluster.x-k8s.io/cluster-name: c1}
  finalizers: [cloudstackfailuredomain.infrastructure.cluster.x-k8s.io]
  ownerReferences: [${CloudStackCluster}]
spec:
  name: fd1
  acsEndpoint: {name: keys, namespace: capc-system}
  zone: {name: zone-1, id: "${net.zoneid}", network: {name: net, id: 0a0a0a0a-0000-4000-8000-000000000003, type: Isolated}}
status: {ready: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackIsolatedNetwork
metadata:
  name: c1-net
  labels: {cluster.x-k8s.io/cluster-name: c1}
  finalizers: [cloudstackisolatednetwork.infrastructure.cluster.x-k8s.io]
  ownerReferences: [${CloudStackFailureDomain}]
spec:
  name: net
  id: 0a0a0a0a-0000-4000-8000-000000000003
  gateway: 198.51.100.1
  netmask: 255.255.255.0
  failureDomainName: fd1
  controlPlaneEndpoint: {host: "${CLOUDSTACK_FIRST_FREE_ADDRESS}", port: 6443}
status: {ready: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachine
metadata:
  name: m
  labels: {cluster.x-k8s.io/control-plane: "", cloudstackfailuredomain.infrastructure.cluster.x-k8s.io/name: a28b9144b1f00d7608eeb353d69a6dad}
  finalizers: [cloudstackmachine.infrastructure.cluster.x-k8s.io, cksMachine.infrastructure.cluster.x-k8s.io]
spec:
  offering: {name: small}
  template: {name: ubuntu-kube}
  diskOffering: {mountPath: "", device: "", filesystem: "", label: "", customSizeInGB: 0}
  failureDomainName: fd1
  instanceID: 0a0a0a0a-0000-4000-8000-000000000004
  providerID: cloudstack:///0a0a0a0a-0000-4000-8000-000000000004
status: {ready: true, instanceState: Running}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineStateChecker
metadata:
  name: 0a0a0a0a-0000-4000-8000-000000000004
  labels: {cluster.x-k8s.io/cluster-name: c1}
  ownerReferences: [${CloudStackMachine}]
spec:
  instanceID: 0a0a0a0a-0000-4000-8000-000000000004
status: {ready: false}
