WIDE_PACKAGES += strace
WIDE_PROGRAMS += $(PROGRAMS)/java/FrameLoop.class

$(PROGRAMS)/java/FrameLoop.class: tests/programs/java/FrameLoop.java
	$(JDK)/bin/javac -d $(@D) $^
