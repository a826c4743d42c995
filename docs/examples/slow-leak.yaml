# A service that leaks 20 KB a second. When does it fail?
name: slow leak
flags: -XX:+UseParallelGC -Xms512m -Xmx512m
jdk: 17

duration: 8h
threads: 16
allocation_rate: 40m/s
startup_data: 60m
lifetimes:
  - {share: 5%, mean: 200ms}
  - {share: 1%, mean: 2m}
leak_rate: 20k/s
