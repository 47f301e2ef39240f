# The Java agent, build/libsampler-jvm.so. It is built where a JDK's headers are found.

JDK ?= $(or $(JAVA_HOME),$(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))))
JVM_SOURCES := $(wildcard lib/jvm/*.c lib/hotspot/*.c) lib/arch/$(ARCH)/instructions.c
JVM_FLAGS = -isystem $(JDK)/include -isystem $(JDK)/include/linux
AGENT = $(if $(wildcard $(JDK)/include/jvmti.h),build/libsampler-jvm.so)

build/obj/jvm/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(LIBRARY_FLAGS) $(JVM_FLAGS) -c $< -o $@

build/libsampler-jvm.so: $(JVM_SOURCES:%.c=build/obj/jvm/%.o)
	$(CC) $(CFLAGS) $(LIBRARY_FLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,nodelete,-z,defs $^ $(LDLIBS) -o $@
