/* Starts real JVMs: those in JAVA_HOMES, or else the system's. */
#pragma once

typedef void (*JdkTest)(const char *java, unsigned jdk);

void on_each_jdk(JdkTest test);
/* The final value of every flag, then the banner; NULL if the JVM refuses to start. */
char *jdk_start(const char *java, const char *options);
char *jdk_flag_value(const char *listing, const char *name);
