# `make demo`: the main job, from start to report.

build/demo/split: demo/split.c
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $< -o $@

build/demo/labels: demo/labels.c build/$(SONAME)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $< -Lbuild -lsampler -Wl,-rpath,'$$ORIGIN/..' -o $@

build/demo/Split.class: demo/Split.java
	$(JDK)/bin/javac -d $(@D) $<

.PHONY: demo
demo: all build/demo/split
	@printf '\nTen seconds of three identical methods, called 40/50/10. By its own clock:\n\n'
	@build/sampler record -o build/demo/split.prof -- build/demo/split --slice 2 --seconds 10
	@printf '\nBy its profile:\n\n'
	@build/sampler report build/demo/split.prof
