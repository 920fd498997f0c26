---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    wasm.cluster.x-k8s.io/unique-id: spec.providerID
  labels:
    cluster.x-k8s.io/provider: infrastructure-capwasm
    cluster.x-k8s.io/v1beta2: v1beta1
    clusterctl.cluster.x-k8s.io: ""
    wasm.cluster.x-k8s.io/plugin: proxmox
  name: proxmoxmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - proxmox
    kind: ProxmoxMachine
    listKind: ProxmoxMachineList
    plural: proxmoxmachines
    singular: proxmoxmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      priority: 10
      type: string
    - jsonPath: .spec.vmID
      name: VMID
      priority: 10
      type: string
    - jsonPath: .spec.node
      name: Node
      priority: 10
      type: string
    - jsonPath: .spec.storage
      name: Storage
      priority: 10
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .status.instanceStatus
      name: Status
      type: string
    - jsonPath: .status.v1beta2.conditions[?(@.type=="Paused")].status
      name: Paused
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: >-
              One QEMU VM. Its disk comes from exactly one of image, templateID and
              templateSelector.
            properties:
              allowedNodes:
                description: >-
                  The nodes that the scheduler may choose from. Replaces the ProxmoxCluster's
                  list.
                items:
                  type: string
                type: array
              cloudInit:
                description: Additions to the Machine's cloud-config.
                properties:
                  user:
                    description: "Merged in ahead of the bootstrap data: its list items come first, and its other values win."
                    properties:
                      bootcmd:
                        description: Commands to run early in every boot.
                        items:
                          type: string
                        type: array
                      ca_certs:
                        description: The certificate authorities that the guest trusts.
                        properties:
                          remove_defaults:
                            description: Removes those that came with the image.
                            type: boolean
                          trusted:
                            description: PEM certificates to add.
                            items:
                              type: string
                            type: array
                        type: object
                      chpasswd:
                        description: Rules for passwords.
                        properties:
                          expire:
                            description: "\"true\" if passwords must be changed at the first login, or \"false\"."
                            type: string
                        type: object
                      manage_etc_hosts:
                        description: Has cloud-init write /etc/hosts.
                        type: boolean
                      no_ssh_fingerprints:
                        description: Keeps the fingerprints of authorised keys off the console.
                        type: boolean
                      package_update:
                        description: Refreshes the package lists first.
                        type: boolean
                      package_upgrade:
                        description: Upgrades the installed packages.
                        type: boolean
                      packages:
                        description: Packages to install.
                        items:
                          type: string
                        type: array
                      password:
                        description: The default user's password.
                        type: string
                      runCmd:
                        description: Commands to run in the first boot, before those of the bootstrap data.
                        items:
                          type: string
                        type: array
                      ssh:
                        description: Settings for SSH.
                        properties:
                          emit_keys_to_console:
                            description: Prints the host's public keys on the console.
                            type: boolean
                        type: object
                      ssh_authorized_keys:
                        description: Public keys that may log in as the default user.
                        items:
                          type: string
                        type: array
                      ssh_keys:
                        description: The host's keys, in place of generated ones.
                        properties:
                          dsa_private:
                            description: The private DSA key.
                            type: string
                          dsa_public:
                            description: The public DSA key.
                            type: string
                          ecdsa_private:
                            description: The private ECDSA key.
                            type: string
                          ecdsa_public:
                            description: The public ECDSA key.
                            type: string
                          rsa_private:
                            description: The private RSA key.
                            type: string
                          rsa_public:
                            description: The public RSA key.
                            type: string
                        type: object
                      ssh_pwauth:
                        description: Lets SSH accept passwords.
                        type: boolean
                      user:
                        description: The default user's name.
                        type: string
                      users:
                        description: Accounts to create.
                        items:
                          properties:
                            expiredate:
                              description: The day on which the account is disabled, such as 2035-01-31.
                              pattern: ^\d{4}-\d{2}-\d{2}$
                              type: string
                            gecos:
                              description: The full name.
                              type: string
                            groups:
                              description: Further groups to join.
                              items:
                                type: string
                              type: array
                            homedir:
                              description: The home directory.
                              type: string
                            inactive:
                              description: The days from a password's expiry until the account is disabled.
                              format: int32
                              minimum: 0
                              type: integer
                            lock_passwd:
                              description: Whether logging in by password is barred, as it is by default.
                              type: boolean
                            name:
                              description: The login name.
                              type: string
                            no_create_home:
                              description: Makes no home directory.
                              type: boolean
                            no_log_init:
                              description: Leaves the account out of lastlog and faillog.
                              type: boolean
                            no_user_group:
                              description: Makes no group of the same name.
                              type: boolean
                            passwd:
                              description: The password's hash.
                              type: string
                            primary_group:
                              description: The main group.
                              type: string
                            selinux_user:
                              description: The SELinux user.
                              type: string
                            shell:
                              description: The login shell.
                              type: string
                            snapuser:
                              description: The email address of an Ubuntu One account, for snapd.
                              type: string
                            ssh_authorized_keys:
                              description: Public keys that may log in.
                              items:
                                type: string
                              type: array
                            ssh_import_id:
                              description: Accounts to fetch public keys from, such as gh:name.
                              items:
                                type: string
                              type: array
                            ssh_redirect_user:
                              description: Tells whoever logs in by SSH to use the default user.
                              type: boolean
                            sudo:
                              description: Rules for sudoers.
                              items:
                                type: string
                              type: array
                            system:
                              description: Makes it a system account.
                              type: boolean
                          required:
                          - name
                          type: object
                        type: array
                      writeFiles:
                        description: Files to write.
                        items:
                          properties:
                            content:
                              description: What to write.
                              type: string
                            defer:
                              description: Writes it after users and packages are there.
                              type: boolean
                            encoding:
                              description: How the content is encoded, such as b64.
                              type: string
                            owner:
                              description: Its user and group, such as root:root.
                              type: string
                            path:
                              description: Where to write it.
                              type: string
                            permissions:
                              description: Its mode in octal, such as "0640".
                              type: string
                          type: object
                        type: array
                    type: object
                type: object
              failureDomain:
                description: The node that the VM must be on, unless its Machine names a failure domain.
                type: string
              format:
                description: The format of a full clone's disks.
                enum:
                - raw
                - qcow2
                - vmdk
                type: string
              full:
                description: >-
                  Whether a clone gets disks of its own, as it does by default. False makes a
                  linked clone.
                type: boolean
              hardware:
                default:
                  cpu: 2
                  disk: 50G
                  memory: 4096
                  networkDevice:
                    bridge: vmbr0
                    firewall: true
                    model: virtio
                description: Processors, memory, disk and the first network device.
                properties:
                  bios:
                    description: The firmware.
                    enum:
                    - seabios
                    - ovmf
                    type: string
                  cpu:
                    default: 2
                    description: Cores in each socket.
                    format: int32
                    minimum: 1
                    type: integer
                  cpuLimit:
                    description: The most processor time that the VM may use, in cores. 0 sets no limit.
                    format: int32
                    minimum: 0
                    type: integer
                  cpuType:
                    description: The emulated processor, such as host.
                    type: string
                  disk:
                    default: 50G
                    description: >-
                      The boot disk's size, such as 50G, or its growth, such as +10G. K, M, G and T
                      are powers of 1024.
                    pattern: \+?\d+(\.\d+)?[KMGT]?
                    type: string
                  memory:
                    default: 4096
                    description: Memory in MiB.
                    format: int32
                    minimum: 16
                    type: integer
                  networkDevice:
                    default:
                      bridge: vmbr0
                      firewall: true
                      model: virtio
                    description: The first network device.
                    properties:
                      bridge:
                        default: vmbr0
                        description: The bridge or SDN VNet that it is plugged into.
                        type: string
                      firewall:
                        default: true
                        description: Whether Proxmox's firewall applies to it.
                        type: boolean
                      linkDown:
                        description: Leaves it unplugged.
                        type: boolean
                      macAddr:
                        description: Its MAC address; generated by default.
                        type: string
                      model:
                        default: virtio
                        description: The emulated card.
                        enum:
                        - e1000
                        - virtio
                        - rtl8139
                        - vmxnet3
                        type: string
                      mtu:
                        description: Its MTU. 1 takes the bridge's.
                        format: int32
                        type: integer
                      queues:
                        description: Packet queues.
                        format: int32
                        type: integer
                      rate:
                        description: A limit in megabytes a second, such as 12.5.
                        pattern: "[0-9]+\\.?[0-9]*"
                        type: string
                      tag:
                        description: Its VLAN.
                        format: int32
                        type: integer
                      trunks:
                        description: The VLANs that pass through it tagged.
                        items:
                          format: int32
                          type: integer
                        type: array
                    type: object
                  sockets:
                    description: Sockets; 1 by default.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              image:
                description: The disk image to import.
                properties:
                  checksum:
                    description: >-
                      Its digest in hexadecimal. With one, each node downloads the image once;
                      without, once for each machine.
                    type: string
                  checksumType:
                    description: The digest's algorithm.
                    enum:
                    - sha256
                    - sha256sum
                    - md5
                    - md5sum
                    type: string
                  url:
                    description: Where the node downloads it. The image must be qcow2, raw or vmdk.
                    pattern: \.(iso|img|qcow2|qed|raw|vdi|vpc|vmdk)$
                    type: string
                required:
                - url
                type: object
              network:
                description: The guest's addresses and resolvers, and further network devices.
                properties:
                  additionalDevices:
                    description: The network devices after the first.
                    items:
                      properties:
                        ipConfig:
                          description: Its addresses.
                          properties:
                            gateway:
                              description: >-
                                The gateway of a static or pooled IPv4 address. The first device takes its
                                pool's by default.
                              type: string
                            gateway6:
                              description: >-
                                The gateway of a static or pooled IPv6 address. The first device takes its
                                pool's by default.
                              type: string
                            ip:
                              description: An IPv4 address with its prefix length, or dhcp, or manual for none.
                              type: string
                            ip6:
                              description: >-
                                An IPv6 address with its prefix length, or dhcp, or auto for SLAAC, or manual
                                for none.
                              type: string
                            ipv4PoolRef:
                              description: The pool to take an IPv4 address from, in place of ip.
                              properties:
                                apiGroup:
                                  description: The pool's API group, such as ipam.cluster.x-k8s.io.
                                  type: string
                                kind:
                                  description: Its kind, such as InClusterIPPool.
                                  type: string
                                name:
                                  description: Its name.
                                  type: string
                              required:
                              - apiGroup
                              - kind
                              - name
                              type: object
                            ipv6PoolRef:
                              description: The pool to take an IPv6 address from, in place of ip6.
                              properties:
                                apiGroup:
                                  description: The pool's API group, such as ipam.cluster.x-k8s.io.
                                  type: string
                                kind:
                                  description: Its kind, such as InClusterIPPool.
                                  type: string
                                name:
                                  description: Its name.
                                  type: string
                              required:
                              - apiGroup
                              - kind
                              - name
                              type: object
                            routes:
                              description: Static routes through this device.
                              items:
                                properties:
                                  metric:
                                    description: Lower is preferred.
                                    format: int32
                                    minimum: 0
                                    type: integer
                                  to:
                                    description: The destination, with its prefix length.
                                    type: string
                                  via:
                                    description: The next hop.
                                    type: string
                                required:
                                - to
                                - via
                                type: object
                              type: array
                          type: object
                        networkDevice:
                          description: The device.
                          properties:
                            bridge:
                              default: vmbr0
                              description: The bridge or SDN VNet that it is plugged into.
                              type: string
                            firewall:
                              default: true
                              description: Whether Proxmox's firewall applies to it.
                              type: boolean
                            linkDown:
                              description: Leaves it unplugged.
                              type: boolean
                            macAddr:
                              description: Its MAC address; generated by default.
                              type: string
                            model:
                              default: virtio
                              description: The emulated card.
                              enum:
                              - e1000
                              - virtio
                              - rtl8139
                              - vmxnet3
                              type: string
                            mtu:
                              description: Its MTU. 1 takes the bridge's.
                              format: int32
                              type: integer
                            queues:
                              description: Packet queues.
                              format: int32
                              type: integer
                            rate:
                              description: A limit in megabytes a second, such as 12.5.
                              pattern: "[0-9]+\\.?[0-9]*"
                              type: string
                            tag:
                              description: Its VLAN.
                              format: int32
                              type: integer
                            trunks:
                              description: The VLANs that pass through it tagged.
                              items:
                                format: int32
                                type: integer
                              type: array
                          type: object
                      required:
                      - networkDevice
                      type: object
                    maxItems: 31
                    type: array
                  ipConfig:
                    description: The addresses of the first network device.
                    properties:
                      gateway:
                        description: >-
                          The gateway of a static or pooled IPv4 address. The first device takes its
                          pool's by default.
                        type: string
                      gateway6:
                        description: >-
                          The gateway of a static or pooled IPv6 address. The first device takes its
                          pool's by default.
                        type: string
                      ip:
                        description: An IPv4 address with its prefix length, or dhcp, or manual for none.
                        type: string
                      ip6:
                        description: >-
                          An IPv6 address with its prefix length, or dhcp, or auto for SLAAC, or manual
                          for none.
                        type: string
                      ipv4PoolRef:
                        description: The pool to take an IPv4 address from, in place of ip.
                        properties:
                          apiGroup:
                            description: The pool's API group, such as ipam.cluster.x-k8s.io.
                            type: string
                          kind:
                            description: Its kind, such as InClusterIPPool.
                            type: string
                          name:
                            description: Its name.
                            type: string
                        required:
                        - apiGroup
                        - kind
                        - name
                        type: object
                      ipv6PoolRef:
                        description: The pool to take an IPv6 address from, in place of ip6.
                        properties:
                          apiGroup:
                            description: The pool's API group, such as ipam.cluster.x-k8s.io.
                            type: string
                          kind:
                            description: Its kind, such as InClusterIPPool.
                            type: string
                          name:
                            description: Its name.
                            type: string
                        required:
                        - apiGroup
                        - kind
                        - name
                        type: object
                      routes:
                        description: Static routes through this device.
                        items:
                          properties:
                            metric:
                              description: Lower is preferred.
                              format: int32
                              minimum: 0
                              type: integer
                            to:
                              description: The destination, with its prefix length.
                              type: string
                            via:
                              description: The next hop.
                              type: string
                          required:
                          - to
                          - via
                          type: object
                        type: array
                    type: object
                  nameServer:
                    description: DNS servers, separated by spaces. The node's own by default.
                    type: string
                  searchDomain:
                    description: DNS search domains, separated by spaces. The node's own by default.
                    type: string
                type: object
              node:
                description: >-
                  The node to create the VM on; chosen by the scheduler if empty. Afterwards it
                  follows the VM.
                type: string
              options:
                description: Further VM settings. False and 0 leave Proxmox's own default.
                properties:
                  acpi:
                    description: Turns ACPI on or off.
                    type: boolean
                  arch:
                    description: The processor architecture. Only root@pam may set it.
                    enum:
                    - x86_64
                    - aarch64
                    type: string
                  balloon:
                    description: The memory, in MiB, that ballooning leaves the VM. 0 turns ballooning off.
                    format: int32
                    minimum: 0
                    type: integer
                  description:
                    description: >-
                      The notes that Proxmox shows for the VM. The provider adds a last line that
                      names the machine.
                    type: string
                  hugePages:
                    description: The size of huge pages in MiB, or 0 for any. Only root@pam may set it.
                    enum:
                    - 0
                    - 2
                    - 1024
                    format: int32
                    minimum: 0
                    type: integer
                  keepHugePages:
                    description: Keeps the huge pages when the VM stops. Only root@pam may set it.
                    type: boolean
                  kvm:
                    description: Turns hardware virtualisation on or off.
                    type: boolean
                  localTime:
                    description: Sets the VM's clock to local time.
                    type: boolean
                  lock:
                    description: Locks the VM, which then cannot start. Only root@pam may set it.
                    enum:
                    - backup
                    - clone
                    - create
                    - migrate
                    - rollback
                    - snapshot
                    - snapshot-delete
                    - suspending
                    - suspended
                    type: string
                  numa:
                    description: Turns NUMA on or off.
                    type: boolean
                  onBoot:
                    description: Starts the VM when its node boots.
                    type: boolean
                  osType:
                    description: The guest's operating system; l26 is Linux.
                    enum:
                    - other
                    - wxp
                    - w2k
                    - w2k3
                    - w2k8
                    - wvista
                    - win7
                    - win8
                    - win10
                    - win11
                    - l24
                    - l26
                    - solaris
                    type: string
                  protection:
                    description: >-
                      Protects the VM, so that the machine's deletion waits until somebody lifts that
                      in Proxmox.
                    type: boolean
                  reboot:
                    description: Lets the guest reboot.
                    type: boolean
                  shares:
                    description: The VM's weight when ballooning shares memory out.
                    format: int32
                    maximum: 5000
                    minimum: 0
                    type: integer
                  tablet:
                    description: Adds a USB tablet as the pointer.
                    type: boolean
                  tags:
                    description: The VM's tags.
                    items:
                      type: string
                    type: array
                  template:
                    description: Makes the VM a template, which cannot start.
                    type: boolean
                  timeDriftFix:
                    description: Corrects the drift of the VM's clock.
                    type: boolean
                  vcpus:
                    description: How many of the cores are plugged in at the start.
                    format: int32
                    minimum: 0
                    type: integer
                  vmGenerationID:
                    description: "The VM generation ID: a UUID, 1 to generate one or 0 for none. Only root@pam may set it."
                    type: string
                type: object
              pool:
                description: The resource pool that the VM joins. Replaces the ProxmoxCluster's.
                type: string
              providerID:
                description: proxmox:// and the UUID in the VM's SMBIOS settings. The provider sets it.
                type: string
              snapName:
                description: The snapshot to clone.
                type: string
              sourceNode:
                description: Looks for the VM template on this node only.
                type: string
              storage:
                description: >-
                  The storage for the VM's disk. By default the template's, or else the node's
                  with the most free space.
                type: string
              templateID:
                description: The ID of the VM template to clone.
                format: int64
                minimum: 100
                type: integer
              templateSelector:
                description: Finds the VM template to clone by its tags.
                properties:
                  matchTags:
                    description: >-
                      Tags that the template must all have. At most one template on each node may
                      match.
                    items:
                      type: string
                    minItems: 1
                    type: array
                required:
                - matchTags
                type: object
              vmID:
                description: The VM's ID; chosen by the scheduler if absent or 0.
                format: int64
                minimum: 0
                type: integer
            type: object
            x-kubernetes-validations:
            - message: set exactly one of image, templateID and templateSelector
              rule: "[has(self.image), has(self.templateID), has(self.templateSelector)].exists_one(given, given)"
          status:
            description: What the provider has found out. All of it can be lost without harm.
            properties:
              addresses:
                description: The VM's host name and addresses.
                items:
                  properties:
                    address:
                      description: The name or address.
                      type: string
                    type:
                      description: Hostname or InternalIP.
                      type: string
                  required:
                  - type
                  - address
                  type: object
                type: array
              conditions:
                description: The machine's state.
                items:
                  description: |-
                    A condition in the shape of contract v1beta1. Give a status a list of these, under `conditions` or
                    `deprecated.v1beta1.conditions`, only to match an existing CRD: the host fills it in.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause in full.
                      type: string
                    reason:
                      description: The cause in one word.
                      type: string
                    severity:
                      description: Error, Warning or Info, while it is False.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: What it is about.
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
              config:
                description: The VM's configuration.
                properties:
                  acpi:
                    format: int64
                    type: integer
                  affinity:
                    type: string
                  agent:
                    type: string
                  arch:
                    type: string
                  args:
                    type: string
                  audio0:
                    type: string
                  autostart:
                    format: int64
                    type: integer
                  balloon:
                    format: int64
                    type: integer
                  bios:
                    type: string
                  boot:
                    type: string
                  cdrom:
                    type: string
                  cicustom:
                    type: string
                  cipassword:
                    type: string
                  citype:
                    type: string
                  ciuser:
                    type: string
                  cores:
                    format: int64
                    type: integer
                  cpu:
                    type: string
                  cpulimit:
                    format: int64
                    type: integer
                  cpuunits:
                    format: int64
                    type: integer
                  description:
                    type: string
                  efidisk0:
                    format: int64
                    type: integer
                  freeze:
                    format: int64
                    type: integer
                  hookscript:
                    type: string
                  hostpci0:
                    type: string
                  hostpci1:
                    type: string
                  hostpci2:
                    type: string
                  hostpci3:
                    type: string
                  hotplug:
                    type: string
                  hugepages:
                    type: string
                  ide0:
                    type: string
                  ide1:
                    type: string
                  ide2:
                    type: string
                  ide3:
                    type: string
                  ipconfig0:
                    type: string
                  ipconfig1:
                    type: string
                  ipconfig10:
                    type: string
                  ipconfig11:
                    type: string
                  ipconfig12:
                    type: string
                  ipconfig13:
                    type: string
                  ipconfig14:
                    type: string
                  ipconfig15:
                    type: string
                  ipconfig16:
                    type: string
                  ipconfig17:
                    type: string
                  ipconfig18:
                    type: string
                  ipconfig19:
                    type: string
                  ipconfig2:
                    type: string
                  ipconfig20:
                    type: string
                  ipconfig21:
                    type: string
                  ipconfig22:
                    type: string
                  ipconfig23:
                    type: string
                  ipconfig24:
                    type: string
                  ipconfig25:
                    type: string
                  ipconfig26:
                    type: string
                  ipconfig27:
                    type: string
                  ipconfig28:
                    type: string
                  ipconfig29:
                    type: string
                  ipconfig3:
                    type: string
                  ipconfig30:
                    type: string
                  ipconfig31:
                    type: string
                  ipconfig4:
                    type: string
                  ipconfig5:
                    type: string
                  ipconfig6:
                    type: string
                  ipconfig7:
                    type: string
                  ipconfig8:
                    type: string
                  ipconfig9:
                    type: string
                  ivshmem:
                    type: string
                  keephugepages:
                    format: int64
                    type: integer
                  keyboard:
                    type: string
                  kvm:
                    format: int64
                    type: integer
                  localtime:
                    format: int64
                    type: integer
                  lock:
                    type: string
                  machine:
                    type: string
                  memory:
                    format: int64
                    type: integer
                  migrate_downtime:
                    type: string
                  migrate_speed:
                    format: int64
                    type: integer
                  name:
                    type: string
                  nameserver:
                    type: string
                  net0:
                    type: string
                  net1:
                    type: string
                  net10:
                    type: string
                  net11:
                    type: string
                  net12:
                    type: string
                  net13:
                    type: string
                  net14:
                    type: string
                  net15:
                    type: string
                  net16:
                    type: string
                  net17:
                    type: string
                  net18:
                    type: string
                  net19:
                    type: string
                  net2:
                    type: string
                  net20:
                    type: string
                  net21:
                    type: string
                  net22:
                    type: string
                  net23:
                    type: string
                  net24:
                    type: string
                  net25:
                    type: string
                  net26:
                    type: string
                  net27:
                    type: string
                  net28:
                    type: string
                  net29:
                    type: string
                  net3:
                    type: string
                  net30:
                    type: string
                  net31:
                    type: string
                  net4:
                    type: string
                  net5:
                    type: string
                  net6:
                    type: string
                  net7:
                    type: string
                  net8:
                    type: string
                  net9:
                    type: string
                  numa:
                    format: int64
                    type: integer
                  numa0:
                    type: string
                  numa1:
                    type: string
                  numa2:
                    type: string
                  numa3:
                    type: string
                  numa4:
                    type: string
                  numa5:
                    type: string
                  numa6:
                    type: string
                  numa7:
                    type: string
                  onboot:
                    format: int64
                    type: integer
                  ostype:
                    type: string
                  parallel0:
                    type: string
                  parallel1:
                    type: string
                  parallel2:
                    type: string
                  protection:
                    format: int64
                    type: integer
                  reboot:
                    format: int64
                    type: integer
                  rng0:
                    type: string
                  sata0:
                    type: string
                  sata1:
                    type: string
                  sata2:
                    type: string
                  sata3:
                    type: string
                  sata4:
                    type: string
                  sata5:
                    type: string
                  scsi0:
                    type: string
                  scsi1:
                    type: string
                  scsi10:
                    type: string
                  scsi11:
                    type: string
                  scsi12:
                    type: string
                  scsi13:
                    type: string
                  scsi14:
                    type: string
                  scsi15:
                    type: string
                  scsi16:
                    type: string
                  scsi17:
                    type: string
                  scsi18:
                    type: string
                  scsi19:
                    type: string
                  scsi2:
                    type: string
                  scsi20:
                    type: string
                  scsi21:
                    type: string
                  scsi22:
                    type: string
                  scsi23:
                    type: string
                  scsi24:
                    type: string
                  scsi25:
                    type: string
                  scsi26:
                    type: string
                  scsi27:
                    type: string
                  scsi28:
                    type: string
                  scsi29:
                    type: string
                  scsi3:
                    type: string
                  scsi30:
                    type: string
                  scsi4:
                    type: string
                  scsi5:
                    type: string
                  scsi6:
                    type: string
                  scsi7:
                    type: string
                  scsi8:
                    type: string
                  scsi9:
                    type: string
                  scsihw:
                    type: string
                  searchdomain:
                    type: string
                  serial0:
                    type: string
                  serial1:
                    type: string
                  serial2:
                    type: string
                  serial3:
                    type: string
                  shares:
                    format: int64
                    type: integer
                  smbios1:
                    type: string
                  smp:
                    format: int64
                    type: integer
                  sockets:
                    format: int64
                    type: integer
                  spice_enhancements:
                    type: string
                  sshkeys:
                    type: string
                  startdate:
                    type: string
                  startup:
                    format: int64
                    type: integer
                  tablet:
                    format: int64
                    type: integer
                  tags:
                    type: string
                  tdf:
                    format: int64
                    type: integer
                  template:
                    format: int64
                    type: integer
                  tpmstate:
                    type: string
                  unused0:
                    type: string
                  unused1:
                    type: string
                  unused2:
                    type: string
                  unused3:
                    type: string
                  unused4:
                    type: string
                  unused5:
                    type: string
                  unused6:
                    type: string
                  unused7:
                    type: string
                  vcpus:
                    format: int64
                    type: integer
                  vga:
                    type: string
                  virtio0:
                    type: string
                  virtio1:
                    type: string
                  virtio10:
                    type: string
                  virtio11:
                    type: string
                  virtio12:
                    type: string
                  virtio13:
                    type: string
                  virtio14:
                    type: string
                  virtio15:
                    type: string
                  virtio2:
                    type: string
                  virtio3:
                    type: string
                  virtio4:
                    type: string
                  virtio5:
                    type: string
                  virtio6:
                    type: string
                  virtio7:
                    type: string
                  virtio8:
                    type: string
                  virtio9:
                    type: string
                  vmgenid:
                    type: string
                  vmstatestorage:
                    type: string
                  watchdog:
                    type: string
                type: object
              failedTask:
                description: The last task that failed, until the object needs no further one.
                properties:
                  count:
                    description: How often that step has failed.
                    format: int32
                    minimum: 0
                    type: integer
                  error:
                    description: What the infrastructure said.
                    type: string
                  generation:
                    description: The generation that it failed for. A later one is tried at once.
                    format: int64
                    minimum: 0
                    type: integer
                  retryAt:
                    description: When the step is tried again.
                    format: date-time
                    type: string
                  step:
                    description: What it was to do.
                    type: string
                required:
                - step
                - error
                - count
                - retryAt
                - generation
                type: object
              failureDomain:
                description: The failure domain that the server is in.
                maxLength: 256
                minLength: 1
                type: string
              failureMessage:
                description: The same in words.
                type: string
              failureReason:
                description: UpdateError while the VM is in a state that the provider cannot get it out of.
                type: string
              initialization:
                properties:
                  provisioned:
                    description: True once the infrastructure has been ready. It stays true.
                    type: boolean
                type: object
              instanceStatus:
                description: "The VM's state: running, stopped, paused, or another that QEMU reports."
                type: string
              ready:
                description: True once the VM has run.
                type: boolean
              task:
                description: The task that was last started or joined.
                properties:
                  id:
                    description: >-
                      What the infrastructure calls it. It is empty once the infrastructure no longer
                      tells of the task.
                    type: string
                  reason:
                    description: The step in one word.
                    type: string
                  since:
                    description: When it began or, once it has succeeded, when that was seen.
                    format: date-time
                    type: string
                  step:
                    description: The step in full. It tells one step from another.
                    type: string
                  succeeded:
                    description: Whether it has ended well.
                    type: boolean
                required:
                - id
                - reason
                - step
                - succeeded
                type: object
              v1beta2:
                properties:
                  conditions:
                    description: The object's state, with Ready as its summary.
                    items:
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: The cause in one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
