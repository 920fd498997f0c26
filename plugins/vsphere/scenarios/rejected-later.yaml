version: 1
description: A machine says that the password or the certificate is wrong, and not that vCenter is unreachable.
include: [shared/vcenter.yaml]
skip: {conformance: Smaller scenarios make the same resources., sweep: The password stays wrong for a while.}
steps:
  - load: shared/cluster.yaml
  - settle
  - action: {name: set-password, body: {password: another-password}}
  - action: {name: expire-sessions}
  - load: shared/machine.yaml
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - advance: 30
  - expect:
      conditions:
        VSphereMachine: {Ready: False/CredentialsRejected, VirtualMachineProvisioned: False/CredentialsRejected}
  - patch:
      Secret/c1-vcenter: {stringData: {password: another-password}}
      VSphereCluster/c1: {spec: {thumbprint: "AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA"}}
  - advance: 30
  - expect:
      conditions:
        VSphereMachine: {Ready: False/CertificateNotTrusted, VirtualMachineProvisioned: False/CertificateNotTrusted}
  - patch: {VSphereCluster/c1: {spec: {thumbprint: "${VSPHERE_TLS_THUMBPRINT}"}}}
  - settle
  - expect:
      conditions: {VSphereMachine: {Ready: true}}
