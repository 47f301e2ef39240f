/* Brings the agent (lib/jvm) into a JVM that was started without it. A flag or a variable would
 * show, and the JVM refuses some jobs, such as archiving its classes, if it is given an agent. */
#ifndef RUNTIMES_JAVA_H
#define RUNTIMES_JAVA_H

/* For a Java thread in native code, with its JNIEnv. Call it until the JVM has finished starting;
 * from then on it does nothing. */
void java_offer_agent(const void *code_of_jvm, void *environment);

#endif
