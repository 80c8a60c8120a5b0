libctk_a_SOURCES += \
	src/builder/board.c \
	src/builder/buildah.c \
	src/builder/builder.c \
	src/builder/cache.c \
	src/builder/internal.h \
	src/builder/stop.c
