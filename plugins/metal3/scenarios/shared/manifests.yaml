# A cluster with one machine template, as a user would hand it to `capwasm check`.
apiVersion: ipam.metal3.io/v1alpha1
kind: IPPool
metadata: {name: nodes}
spec: {namePrefix: nodes}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Cluster
metadata: {name: "${CLUSTER:=new}"}
spec:
  controlPlaneEndpoint: {host: 127.0.0.1, port: 6443}
  failureDomains: [{name: "${DOMAIN:=east}"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3DataTemplate
metadata: {name: nodes}
spec:
  clusterName: ${CLUSTER:=new}
  networkData:
    links:
      ethernets: [{id: eth0, type: phy, macAddress: {fromHostInterface: "${NIC:=eth0}"}}]
    networks:
      ipv4: [{id: nodes, link: "${LINK:=eth0}", ipAddressFromIPPool: "${POOL:=nodes}"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3MachineTemplate
metadata: {name: nodes}
spec:
  template:
    spec:
      image: {url: "http://127.0.0.1/node.raw", checksum: "${CHECKSUM:=http://127.0.0.1/node.sum}", checksumType: sha256}
      dataTemplate: {name: "${DATA:=nodes}"}
      hostSelector: {matchLabels: {size: "${SIZE:=large}"}}
