apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: GoTask
metadata: {name: "${DO}"}
spec: {do: "${DO}", url: "${ENDPOINT}/servers", thumbprint: "${TOY_THUMBPRINT:=}"}
