WIDE_PACKAGES += python3-flask
WIDE_PROGRAMS += $(PROGRAMS)/java/jars/app.jar

$(PROGRAMS)/java/jars/app.jar: tests/programs/java/Main.java
	$(JDK)/bin/javac --release 8 -Xlint:-options -d $(@D) $<
	cd $(@D) && echo 'Class-Path: table-lib-1.2.jar' > manifest && \
	    $(JDK)/bin/jar cf table-lib-1.2.jar Table.class && \
	    $(JDK)/bin/jar cfme app.jar manifest Main Main.class
