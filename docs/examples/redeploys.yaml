# An old application server: hourly System.gc() from RMI, and redeployments that fill PermGen.
name: redeploys
flags: -XX:+UseConcMarkSweepGC -Xms1g -Xmx1g -Xmn256m -XX:MaxPermSize=128m
jdk: 7

duration: 12h
threads: 100
allocation_rate: 10m/s
startup_data: 200m
lifetimes:
  - {share: 8%, mean: 500ms}
  - {share: 1%, mean: 15m}
classes: {at_start: 70m, load_rate: 4k/s, unloadable: 50%}
system_gc_interval: 1h
