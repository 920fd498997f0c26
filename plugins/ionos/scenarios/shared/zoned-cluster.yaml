# A cluster that spreads its machines over both zones.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudCluster
metadata: {name: c1}
spec:
  credentialsRef: {name: account}
  controlPlaneEndpoint: {host: "${CONTROL_PLANE_ENDPOINT_IP}", port: 6443}
  failureDomains: [ZONE_1, ZONE_2]
