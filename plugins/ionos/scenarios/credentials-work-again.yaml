version: 1
description: Once the cloud accepts a token that it had rejected, calls go on, even if they then fail for another reason.
include: [shared/variation.yaml]
steps:
  - reply: {when: {method: POST}, times: 40, status: 503}
  - reply: {when: {method: POST}, times: 1, status: 401}
  - load: shared/reserving-cluster.yaml
  - advance: 60
  # The first try meets an outage, which says nothing of the token.
  - reply: {when: {method: GET}, times: 1, status: 503}
  - advance: 240
  - expect:
      conditions: {IonosCloudCluster/c1: {Ready: False/CredentialsRejected}}
  - advance: 240
  - expect:
      conditions: {IonosCloudCluster/c1: {Ready: {reason: {$not: CredentialsRejected}}}}
