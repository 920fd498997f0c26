version: 1
description: A zone's two pools, a global pool and a VRF reach cloud-init and Ignition, and a pool follows its cluster.
include: [shared/base.yaml]
ipam:
  c1-east-v4-icip: {first: 198.51.100.10, size: 9, prefix: 24, gateway: 198.51.100.1}
  c1-east-v6-icip: {first: "2001:db8::10", size: 9, prefix: 64, gateway: "2001:db8::1"}
  services: {first: 203.0.113.10, size: 9, prefix: 24, gateway: 203.0.113.1}
steps:
  - apply:
      apiVersion: ipam.cluster.x-k8s.io/v1alpha2
      kind: GlobalInClusterIPPool
      metadata: {name: services, annotations: {metric: "200"}}
  - load:
      file: shared/cluster.yaml
      patch:
        ProxmoxCluster:
          spec:
            zoneConfig:
              - zone: east
                dnsServers: [198.51.100.2]
                ipv4Config: {addresses: [198.51.100.0/24], prefix: 24, gateway: 198.51.100.1}
                ipv6Config: {addresses: ["2001:db8::/120"], prefix: 64, gateway: "2001:db8::1", metric: 50}
  - load:
      file: shared/machine.yaml
      count: 2
      patch:
        ProxmoxMachine:
          spec:
            network:
              zone: east
              networkDevices:
                - {name: net0, bridge: vmbr0, routes: [{to: 10.0.0.0/8, via: 198.51.100.5}]}
                - name: net1
                  bridge: vmbr1
                  linkMtu: 9000
                  ipPoolRef: [{apiGroup: ipam.cluster.x-k8s.io, kind: GlobalInClusterIPPool, name: services}]
              vrfs: [{name: blue, table: 500, interfaces: [net1], routingPolicy: [{from: 203.0.113.0/24}]}]
  - patch:
      Secret/m2-bootstrap: {stringData: {format: ignition, value: '{"ignition": {"version": "2.2.0"}, "systemd": {"units": [{"name": "a.service"}]}}'}}
      ProxmoxMachine/m2: {spec: {checks: {skipCloudInitStatus: true}}}
  - settle
  - expect:
      conditions: {ProxmoxMachine: {Ready: true}}
      objects:
        IPAddressClaim: {$where: {metadata: {name: {$regex: ^m1-net(0-0|1-00)}}}, $length: 3}
        ProxmoxMachine/m1:
          metadata: {labels: {topology.kubernetes.io/proxmox-zone: east}}
          status: {addresses: [{}, {address: {$regex: ^198.51.100.1}}, {address: {$regex: "^2001:db8::"}}]}
      resources:
        server/m1:
          details:
            networkConfig:
              network:
                ethernets:
                  eth0:
                    nameservers: {addresses: [198.51.100.2]}
                    routes: [{to: 0.0.0.0/0, metric: 100}, {to: "::/0", metric: 50}, {to: 10.0.0.0/8}]
                  eth1: {mtu: 9000, routes: [{via: 203.0.113.1, metric: 200}]}
                vrfs: {blue: {table: 500, interfaces: [eth1], routing-policy: [{from: 203.0.113.0/24, table: 500}]}}
        server/m2:
          details:
            networkConfig: {$exact: {version: 1, config: []}}
            userData:
              ignition: {version: 2.3.0}
              systemd: {units: [{name: a.service}, {name: systemd-resolved.service, enabled: true}]}
              networkd: {units: [{name: 00-vrf0.netdev}, {name: 00-eth0.network}, {name: 01-eth1.network}, {name: 02-vrf0.network}]}
              storage:
                files:
                  - {path: /etc/hostname, filesystem: root, mode: 420, contents: {source: "data:,m2"}}
                  - {path: /etc/proxmox-env, contents: {source: {$contains: COREOS_CUSTOM_PRIVATE_IPV6%3D2001}}}
  - patch:
      InClusterIPPool/c1-v4-icip: {spec: {excludedAddresses: [192.0.2.11]}}
      ProxmoxCluster/c1: {spec: {ipv4Config: {prefix: 25}}}
  - settle
  - expect:
      objects: {InClusterIPPool/c1-v4-icip: {spec: {prefix: 25, excludedAddresses: [192.0.2.11]}}}
