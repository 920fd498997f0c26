simulator: hetzner
grant: ../../grant.yaml
steps:
  - apply:
      - apiVersion: v1
        kind: Secret
        metadata: {name: credentials}
        stringData: {token: "${HCLOUD_TOKEN}"}
      - apiVersion: example.infrastructure.cluster.x-k8s.io/v1alpha1
        kind: HetznerCluster
        metadata: {name: c1}
        spec:
          url: "${HCLOUD_URL}"
          credentialsSecret: credentials
          network: nodes
          controlPlaneEndpoint: {host: 192.0.2.254, port: 6443}
      - apiVersion: example.infrastructure.cluster.x-k8s.io/v1alpha1
        kind: HetznerMachine
        metadata: {name: m1}
        spec: {type: cx23, image: debian-13, sshKeys: [admin]}
