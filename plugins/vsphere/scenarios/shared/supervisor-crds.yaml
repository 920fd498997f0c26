# A Supervisor's kinds, without their schemas. The testbed uses these too.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualmachines.vmoperator.vmware.com}
spec:
  group: vmoperator.vmware.com
  scope: Namespaced
  names: {kind: VirtualMachine, plural: virtualmachines}
  versions:
    - name: v1alpha2
      served: true
      storage: false
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1alpha5
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualmachineservices.vmoperator.vmware.com}
spec:
  group: vmoperator.vmware.com
  scope: Namespaced
  names: {kind: VirtualMachineService, plural: virtualmachineservices}
  versions:
    - name: v1alpha2
      served: true
      storage: false
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1alpha5
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualmachinegroups.vmoperator.vmware.com}
spec:
  group: vmoperator.vmware.com
  scope: Namespaced
  names: {kind: VirtualMachineGroup, plural: virtualmachinegroups}
  versions:
    - name: v1alpha2
      served: true
      storage: false
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1alpha5
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualmachinesetresourcepolicies.vmoperator.vmware.com}
spec:
  group: vmoperator.vmware.com
  scope: Namespaced
  names: {kind: VirtualMachineSetResourcePolicy, plural: virtualmachinesetresourcepolicies}
  versions:
    - name: v1alpha2
      served: true
      storage: false
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1alpha5
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualmachineclasses.vmoperator.vmware.com}
spec:
  group: vmoperator.vmware.com
  scope: Namespaced
  names: {kind: VirtualMachineClass, plural: virtualmachineclasses}
  versions:
    - name: v1alpha5
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clustervirtualmachineimages.vmoperator.vmware.com}
spec:
  group: vmoperator.vmware.com
  scope: Cluster
  names: {kind: ClusterVirtualMachineImage, plural: clustervirtualmachineimages}
  versions:
    - name: v1alpha5
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: availabilityzones.topology.tanzu.vmware.com}
spec:
  group: topology.tanzu.vmware.com
  scope: Cluster
  names: {kind: AvailabilityZone, plural: availabilityzones}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: zones.topology.tanzu.vmware.com}
spec:
  group: topology.tanzu.vmware.com
  scope: Namespaced
  names: {kind: Zone, plural: zones}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: networks.netoperator.vmware.com}
spec:
  group: netoperator.vmware.com
  scope: Namespaced
  names: {kind: Network, plural: networks}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualnetworks.vmware.com}
spec:
  group: vmware.com
  scope: Namespaced
  names: {kind: VirtualNetwork, plural: virtualnetworks}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: subnetsets.crd.nsx.vmware.com}
spec:
  group: crd.nsx.vmware.com
  scope: Namespaced
  names: {kind: SubnetSet, plural: subnetsets}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
