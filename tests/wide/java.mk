# Compiled for the oldest JDK that the tests run.
WIDE_PROGRAMS += $(PROGRAMS)/java/Scenes.class

$(PROGRAMS)/java/Scenes.class: tests/programs/java/Scenes.java tests/programs/java/Stuck.java tests/programs/java/Locks.java \
                               demo/Split.java
	$(JDK)/bin/javac --release 8 -Xlint:-options -d $(@D) $^

WIDE_PROGRAMS += $(PROGRAMS)/java/other_jvm

$(PROGRAMS)/java/other_jvm: tests/programs/java/other_jvm.c
	@mkdir -p $(@D)
	$(CC) -shared -fPIC $< -o $(@D)/libjvm.so
	$(CC) -DLAUNCHER $< -L$(@D) -ljvm -Wl,-rpath,'$$ORIGIN' -o $@
