version: 1
description: With exactly the documented privileges, a clone gets its hardware, an address and a seed; deletion leaves nothing.
include: [shared/base.yaml]
mayDelete: [iso/user-data-200.iso]
steps:
  - action: {name: change-guest, body: {vmid: 9001, config: {protection: "1", balloon: "8192"}}}
  - action: {name: add-file, body: {node: pve2, volume: "local:iso/user-data-200.iso"}}
  - load: {file: shared/cluster.yaml, patch: {ProxmoxCluster: {spec: {allowedNodes: [pve2, pve4]}}}}
  - load:
      file: shared/machine.yaml
      patch:
        ProxmoxMachine:
          spec:
            numCores: 4
            format: qcow2
            pool: "${PROXMOX_POOL}"
            description: A worker
            tags: [K8s]
            vmIDRange: {start: 200, end: 210}
            disks: {bootVolume: {disk: virtio0, sizeGb: 20}}
            metadataSettings: {providerIDInjection: true}
            network: {networkDevices: [{name: net0, vlan: 7}]}
  - patch: {Machine/m1: {spec: {version: v1.34.3}}}
  - settle
  - expect:
      conditions:
        ProxmoxCluster/c1: {Ready: true, ProxmoxAvailable: true}
        ProxmoxMachine/m1: {Ready: true, VirtualMachineProvisioned: True/Provisioned, SeedRemoved: true}
      objects:
        Secret/proxmox: {metadata: {ownerReferences: null}}
        ProxmoxCluster/c1:
          status:
            inClusterIPPoolRef: [{name: c1-v4-icip}]
            inClusterZoneRef: [{zone: default, inClusterIPPoolRefV4: {name: c1-v4-icip}}]
            nodeLocations: {workers: [{machine: {name: m1}, node: pve2}]}
        InClusterIPPool/c1-v4-icip:
          metadata:
            labels: {topology.kubernetes.io/proxmox-zone: default}
            annotations: {ipam.capmox.cluster.x-k8s.io/ip-family: ipv4, ipam.capmox.cluster.x-k8s.io/gateway-metric: "100", metric: "100"}
            ownerReferences: [{kind: ProxmoxCluster, controller: true}]
          spec: {addresses: [192.0.2.10-192.0.2.29], prefix: 24, gateway: 192.0.2.1, addressReuseGracePeriodSeconds: 60}
        IPAddressClaim:
          - metadata:
              name: m1-net0-00-inet
              labels: {topology.kubernetes.io/proxmox-zone: default}
              annotations: {ipam.capmox.cluster.x-k8s.io/pool-ref-counter: "0", ipam.capmox.cluster.x-k8s.io/default-gateway: "true"}
        ProxmoxMachine/m1:
          metadata: {uid: {$capture: UID}, labels: {topology.kubernetes.io/proxmox-zone: default}}
          spec: {virtualMachineID: 200}
          status:
            vmStatus: ready
            proxmoxNode: pve2
            bootstrapDataProvided: true
            ipAddresses: [{net: default, ipv4: [192.0.2.10]}, {net: net0, ipv4: [192.0.2.10]}]
            addresses: [{type: Hostname, address: m1}, {type: InternalIP, address: 192.0.2.10}]
      calls: {clone: 1, upload: 1, start: 1, exec: 1}
      requests: {$where: {status: 403}, $length: 0}
  - expect:
      resources:
        iso/user-data-200.iso: null
        server:
          - running: true
            providerID: "proxmox://${UID}"
            details:
              pool: "${PROXMOX_POOL}"
              config:
                cores: "4"
                memory: "4096"
                balloon: "4096"
                virtio0: shared-rbd:vm-200-disk-0,size=20G
                net0: {$regex: "^virtio=.{17},bridge=vmbr0,tag=7$"}
                ide0: none,media=cdrom
                boot: order=virtio0;net0;ide0
                tags: ip_net0_192.0.2.10;k8s;shared;ubuntu
                description: "A worker\n\nMade by Cluster API for default/m1\n"
              metaData:
                {instance-id: "${UID}", provider-id: "proxmox://${UID}", local-hostname: m1, kubernetes-version: v1.34.3, proxmox_node: pve2, zone: default}
              networkConfig:
                network:
                  version: 2
                  ethernets:
                    eth0:
                      addresses: [192.0.2.10/24]
                      nameservers: {addresses: [192.0.2.2]}
                      routes: [{to: 0.0.0.0/0, via: 192.0.2.1, metric: 100}]
  - delete: Machine/m1
  - settle
  - expect:
      objects: {IPAddressClaim: [], ProxmoxCluster/c1: {status: {nodeLocations: {workers: null}}}}
      resources: {server: [], iso: []}
