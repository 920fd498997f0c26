version: 1
description: A request to a silent server ends at its own timeout, and not at that of the call.
simulator: toy
steps:
  # Without its own timeout, the request would outlast this test.
  - grant: {limits: {callSeconds: 100000}}
  - action: {name: disturb, body: {silent: true}}
  - load: {file: shared/task.yaml, with: {DO: timeout}}
  - settle
  - expect:
      objects:
        GoTask/timeout: {status: {results: [{$regex: "^\\[true .*no complete answer in time"}]}}
