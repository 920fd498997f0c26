# What the vSphere provider asks for. List each vCenter under spec.endpoints.
# The entries that are marked for a mode or a feature can go where that is not used.
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: vsphere
spec:
  kinds:
    - VSphereCluster.infrastructure.cluster.x-k8s.io
    - VSphereClusterIdentity.infrastructure.cluster.x-k8s.io
    - VSphereClusterTemplate.infrastructure.cluster.x-k8s.io
    - VSphereDeploymentZone.infrastructure.cluster.x-k8s.io
    - VSphereFailureDomain.infrastructure.cluster.x-k8s.io
    - VSphereMachine.infrastructure.cluster.x-k8s.io
    - VSphereMachineTemplate.infrastructure.cluster.x-k8s.io
    - VSphereVM.infrastructure.cluster.x-k8s.io
    - VSphereCluster.vmware.infrastructure.cluster.x-k8s.io
    - VSphereClusterTemplate.vmware.infrastructure.cluster.x-k8s.io
    - VSphereMachine.vmware.infrastructure.cluster.x-k8s.io
    - VSphereMachineTemplate.vmware.infrastructure.cluster.x-k8s.io
  endpoints:
    - host: ${VSPHERE_HOST}
      port: ${VSPHERE_PORT:=443}
  objects:
    - kind: Machine.cluster.x-k8s.io
      verbs: [patch]
      prefixes:
        labels: [node.cluster.x-k8s.io/esxi-host]
    - kind: Namespace
      verbs: [get]
    # To see who uses a zone or an identity before it is deleted, and who holds a VM that has no mark.
    - kind: Machine.cluster.x-k8s.io
      verbs: [list]
      namespaces: ["*"]
    - kind: VSphereCluster.infrastructure.cluster.x-k8s.io
      verbs: [list]
      namespaces: ["*"]
    - kind: VSphereVM.infrastructure.cluster.x-k8s.io
      verbs: [list]
      namespaces: ["*"]
    # For nodeAntiAffinity. nodeAutoPlacement needs the second too.
    - kind: KubeadmControlPlane.controlplane.cluster.x-k8s.io
      verbs: [get]
    - kind: MachineDeployment.cluster.x-k8s.io
      verbs: [list]
    # For addressesFromPools.
    - kind: IPAddressClaim.ipam.cluster.x-k8s.io
      verbs: [get, list, create, patch, delete]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name]
        finalizers: [vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection]
    - kind: IPAddress.ipam.cluster.x-k8s.io
      verbs: [get]
    # The rest are for supervisor mode.
    - kind: VirtualMachine.vmoperator.vmware.com
      verbs: [get, list, create, patch, delete]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels:
          - capv.vmware.com/
          - capw.vmware.com/
          - cluster.x-k8s.io/cluster-name
          - cluster.x-k8s.io/deployment-name
          - topology.kubernetes.io/zone
        annotations: [vsphere-tag, vsphere-cluster-module-group]
    - kind: VirtualMachineService.vmoperator.vmware.com
      verbs: [get, create, patch]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        annotations: [netoperator.vmware.com/, ncp.vmware.com/, lb.iaas.vmware.com/]
    - kind: VirtualMachineSetResourcePolicy.vmoperator.vmware.com
      verbs: [get, create, patch]
      fields: [spec, metadata.ownerReferences]
    - kind: VirtualMachineClass.vmoperator.vmware.com
      verbs: [get]
    - kind: ClusterVirtualMachineImage.vmoperator.vmware.com
      verbs: [get]
    - kind: AvailabilityZone.topology.tanzu.vmware.com
      verbs: [get, list]
    - kind: Zone.topology.tanzu.vmware.com
      verbs: [get, list]
    - kind: Network.netoperator.vmware.com
      verbs: [list]
    - kind: VirtualNetwork.vmware.com
      verbs: [get, create, patch]
      fields: [spec, metadata.ownerReferences]
    - kind: SubnetSet.crd.nsx.vmware.com
      verbs: [get, create, patch]
      fields: [spec, metadata.ownerReferences]
    - kind: PersistentVolumeClaim
      verbs: [get, create, patch]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name]
        annotations: [csi.vsphere.volume-requested-topology]
    - kind: ConfigMap
      verbs: [get]
      namespaces: [vmware-system-nsx]
    # For nodeAutoPlacement.
    - kind: VirtualMachineGroup.vmoperator.vmware.com
      verbs: [get, create, patch, delete]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name]
        annotations: [zone.vmware.infrastructure.cluster.x-k8s.io/]
    # For the Supervisor's own address.
    - kind: Service
      verbs: [get]
      namespaces: [kube-system]
    - kind: ConfigMap
      verbs: [get]
      namespaces: [kube-public]
    # For `capwasm check`.
    - kind: VirtualMachineClass.vmoperator.vmware.com
      verbs: [list]
    - kind: ClusterVirtualMachineImage.vmoperator.vmware.com
      verbs: [list]
    - kind: VirtualMachineImage.vmoperator.vmware.com
      verbs: [list]
    - kind: StorageClass.storage.k8s.io
      verbs: [list]
    - kind: SubnetSet.crd.nsx.vmware.com
      verbs: [list]
    - kind: Subnet.crd.nsx.vmware.com
      verbs: [list]
    - kind: VSphereCluster.vmware.infrastructure.cluster.x-k8s.io
      verbs: [patch]
      prefixes:
        finalizers: [providerserviceaccount.vmware.infrastructure.cluster.x-k8s.io]
  secrets:
    - referencedBy:
        kind: VSphereCluster.infrastructure.cluster.x-k8s.io
        path: spec.identityRef.name
        when: {kind: Secret}
      verbs: [read, editMetadata]
      prefixes:
        finalizers: [vspherecluster/infrastructure.cluster.x-k8s.io]
    # For deployment zones, which borrow a cluster's credentials.
    - referencedBy:
        kind: VSphereCluster.infrastructure.cluster.x-k8s.io
        path: spec.identityRef.name
        when: {kind: Secret}
      namespaces: ["*"]
      verbs: [read]
    - referencedBy:
        kind: VSphereClusterIdentity.infrastructure.cluster.x-k8s.io
        path: spec.secretName
      namespace: capv-system
      # Each identity admits only its own allowedNamespaces.
      usedBy: ["*"]
      verbs: [read, editMetadata]
      prefixes:
        finalizers: [vspherecluster/infrastructure.cluster.x-k8s.io]
    # For clusters without an identityRef. List the namespaces that may use it.
    - name: capv-manager-bootstrap-credentials
      namespace: capv-system
      usedBy: []
      verbs: [read]
  workload:
    - kind: Node
      verbs: [get, delete]
    # For supervisor mode.
    - kind: Service
      verbs: [get, create]
      namespaces: [default]
      fields: [spec]
    - kind: Endpoints
      verbs: [get, create, patch]
      namespaces: [default]
      fields: [subsets]
  reads:
    - method: POST
      path: /**/sdk
      soap:
        - RetrieveServiceContent
        - Login
        - RetrievePropertiesEx
        - ContinueRetrievePropertiesEx
        - FindByUuid
        - FindAllByUuid
        - FindChild
        - FindByInventoryPath
        - HasPrivilegeOnEntities
        - RecommendDatastores
    - method: POST
      path: /pbm
      soap: [PbmRetrieveServiceContent, PbmQueryProfile, PbmRetrieveContent, PbmCheckRequirements]
    - {method: POST, path: /rest/com/vmware/cis/session}
    - {method: GET, path: /rest/com/vmware/cis/tagging/tag/*}
    - {method: GET, path: /rest/com/vmware/cis/tagging/category/*}
    - {method: POST, path: /rest/com/vmware/cis/tagging/tag-association, query: {"~action": [list-attached-tags]}}
    - {method: GET, path: /rest/vcenter/cluster/modules}
    - {method: GET, path: /rest/vcenter/cluster/modules/vm/*/members}
    - {method: GET, path: /rest/com/vmware/content/library/**}
    - {method: POST, path: /rest/com/vmware/content/library, query: {"~action": [find]}}
    - {method: POST, path: /rest/com/vmware/content/library/item, query: {"~action": [find]}}
    - {method: GET, path: /rest/vcenter/vm-template/library-items/*}
    - {method: POST, path: /rest/com/vmware/vcenter/ovf/library-item/*, query: {"~action": [filter]}}
  settings:
    credentialsNamespace: capv-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-vsphere
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
# Kubernetes lets only those change an object's owners who may delete it. The plugin itself is held to the grant above.
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments]
    verbs: [list, watch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, services]
    verbs: [get]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddresses]
    verbs: [get]
  - apiGroups: [vmoperator.vmware.com]
    resources: [virtualmachines]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [vmoperator.vmware.com]
    resources: [virtualmachinegroups, virtualmachineservices, virtualmachinesetresourcepolicies]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [vmoperator.vmware.com]
    resources: [virtualmachineclasses, clustervirtualmachineimages]
    verbs: [get, list, watch]
  - apiGroups: [vmoperator.vmware.com]
    resources: [virtualmachineimages]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  - apiGroups: [topology.tanzu.vmware.com]
    resources: [availabilityzones, zones]
    verbs: [get, list, watch]
  - apiGroups: [netoperator.vmware.com]
    resources: [networks]
    verbs: [list]
  - apiGroups: [vmware.com]
    resources: [virtualnetworks]
    verbs: [get, create, patch, delete]
  - apiGroups: [crd.nsx.vmware.com]
    resources: [subnetsets]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [crd.nsx.vmware.com]
    resources: [subnets]
    verbs: [list]
  - apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
    resources:
      - vsphereclusters
      - vsphereclustertemplates
      - vspheremachines
      - vspheremachinetemplates
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
    resources:
      - vsphereclusters/status
      - vsphereclustertemplates/status
      - vspheremachines/status
      - vspheremachinetemplates/status
    verbs: [patch]
  - apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
    resources:
      - vsphereclusters/finalizers
      - vsphereclustertemplates/finalizers
      - vspheremachines/finalizers
      - vspheremachinetemplates/finalizers
    verbs: [update]
---
# Cluster API's own role stops at the group infrastructure.cluster.x-k8s.io.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-core-vsphere
  labels:
    cluster.x-k8s.io/aggregate-to-manager: "true"
rules:
  - apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
    resources:
      - vsphereclusters
      - vsphereclustertemplates
      - vspheremachines
      - vspheremachinetemplates
    verbs: [get, list, watch, create, update, patch, delete]
