libctk_a_SOURCES += \
	src/bundle/bundle.c \
	src/bundle/bundler.h \
	src/bundle/contents.c \
	src/bundle/deb.c \
	src/bundle/depends.c \
	src/bundle/destination.c \
	src/bundle/modes.c \
	src/bundle/names.c \
	src/bundle/oci.c \
	src/bundle/origins.c \
	src/bundle/parts.c \
	src/bundle/plugins.c \
	src/bundle/prefix.c \
	src/bundle/python.c \
	src/bundle/python_scripts.c \
	src/bundle/relocate.c \
	src/bundle/rpath.c \
	src/bundle/system.c \
	src/bundle/write.c
