WIDE_PROGRAMS += $(PROGRAMS)/parts/go_split $(PROGRAMS)/parts/Chain.class

$(PROGRAMS)/parts/go_split: tests/programs/go/split.go
	GOCACHE=$(CURDIR)/build/go-cache CGO_ENABLED=0 go build -o $@ $<

# Compiled for the oldest JDK that the tests run.
$(PROGRAMS)/parts/Chain.class: tests/programs/java/Chain.java
	$(JDK)/bin/javac --release 8 -Xlint:-options -d $(@D) $<
