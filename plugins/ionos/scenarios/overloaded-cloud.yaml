version: 1
description: Rate limits and server errors only delay a machine, even when the refused write took effect.
include: [shared/variation.yaml]
skip:
  drill: A refused namesake tries again, so under this rate limit its reason never stops changing.
steps:
  - action: {name: set-quirks, body: {hideUntilDone: true}}
  - action: {name: plan-requests, body: {seconds: 10}}
  - action: {name: fail-calls, body: {call: ListLANs, status: 429, retryAfter: 40}}
  - action: {name: fail-calls, body: {call: CreateLAN, status: 503, afterAccepting: true}}
  - action: {name: fail-calls, body: {call: CreateServer, status: 500, afterAccepting: true}}
  - load: shared/cluster.yaml
  - load: shared/machine.yaml
  - advance: 39
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: False/RateLimited}}
      calls: {ListLANs: 1}
  - action: {name: set-rate-limit, body: {perMinute: 60, burst: 15}}
  - settle
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: true}}
      mutations: 2
