version: 1
description: Every import gets its arguments, and its results and errors reach the plugin.
hosts: {a.example: [192.0.2.1, 192.0.2.2]}
steps:
  - reply: {when: {method: PUT}, status: 202, reason: Fine, headers: {c: d}, body: welcome}
  - load: {file: shared/task.yaml, with: {DO: objects}}
  - load: {file: shared/task.yaml, with: {DO: shared}}
  - load: {file: shared/task.yaml, with: {DO: request}}
  - settle
  - expect:
      objects:
        GoTask/objects:
          metadata: {annotations: {a: "1", b: "2"}}
          status: {results: ["[true]", "[<nil> true]", "[true]", "[<nil> <nil>]", "[true]", "[<nil> u [s]]", "[<nil> true]", "[<nil> <nil>]"]}
        GoTask/shared:
          status: {results: ["[[1 255] true]", "[[] false]", "[<nil>]", "[[192.0.2.1 192.0.2.2] <nil>]"]}
        GoTask/request:
          status: {results: ["[202 Fine [[c d]] welcome <nil>]", "[true]"]}
      requests: [{method: PUT, path: /servers, headers: {a: b}, body: hello, operation: Greet}]
      events:
        $where: {object: GoTask/shared}
        $items: [{type: Normal, reason: Done, message: "with [masked]"}, {type: Warning, reason: Odd, message: very}]
      logs: {$contains: {level: warn, message: {$contains: returned before its goroutines}, fields: {goroutines: "1"}}}
  - load:
      file: shared/task.yaml
      count: 251
      with: {DO: "n${INDEX}"}
      patch: {GoTask: {metadata: {labels: {many: ""}}}}
  - load: {file: shared/task.yaml, with: {DO: list}}
  - reconcile: GoTask/list
  - expect:
      objects:
        GoTask/list: {status: {results: ["[251]"]}}
  - forceDelete: GoTask
