simulator: toy
steps:
  - load: task.yaml
  - settle
