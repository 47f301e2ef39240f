# Compiled for the oldest JDK that the tests run.
WIDE_PROGRAMS += $(PROGRAMS)/java/Scenes.class

$(PROGRAMS)/java/Scenes.class: tests/programs/java/Scenes.java demo/Split.java
	$(JDK)/bin/javac --release 8 -Xlint:-options -d $(@D) $^
