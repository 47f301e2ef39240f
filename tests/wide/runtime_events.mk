WIDE_PACKAGES += rustc
WIDE_PROGRAMS += $(PROGRAMS)/locks/Contends.class $(PROGRAMS)/locks/contends $(PROGRAMS)/java/Allocates.class

$(PROGRAMS)/locks/Contends.class $(PROGRAMS)/java/Allocates.class: $(PROGRAMS)/%.class: tests/programs/%.java
	$(JDK)/bin/javac --release 8 -Xlint:-options -d $(@D) $<

$(PROGRAMS)/locks/contends: tests/programs/locks/contends.rs
	@mkdir -p $(@D)
	/usr/bin/rustc --edition 2021 $< -o $@
