simulator:
  command: [go, -C, ../../simulator, run, ., --virtual-time]
