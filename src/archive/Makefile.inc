libctk_a_SOURCES += \
	src/archive/members.c \
	src/archive/pool.c \
	src/archive/reader.c \
	src/archive/spool.c \
	src/archive/tar_writer.c \
	src/archive/xz.c \
	src/archive/xz.h
