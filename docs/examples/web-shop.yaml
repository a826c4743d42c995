# A web shop in a container: short requests, sessions, and a cache whose entries expire.
name: web shop
flags: -XX:+UseG1GC -XX:MaxRAMPercentage=60.0 -XX:InitialRAMPercentage=60.0
jdk: 21
cpus: 4
memory: 2g

duration: 1h
threads: 50
allocation_rate: 120m/s
non_escaping: 15%
startup_data: 150m
lifetimes:
  - {share: 10%, mean: 50ms}
  - {share: 0.2%, mean: 5m}
  - {share: 0.1%, mean: 10m, shape: fixed}
object_sizes:
  - {size: 2m, share: 1%}
classes: {at_start: 15m}
