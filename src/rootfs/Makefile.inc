libctk_a_SOURCES += \
	src/rootfs/apt.c \
	src/rootfs/board.c \
	src/rootfs/dpkg.c \
	src/rootfs/ld_cache.c \
	src/rootfs/paths.c \
	src/rootfs/overlaid.c \
	src/rootfs/packages.c \
	src/rootfs/rootfs.c \
	src/rootfs/rootfs.h \
	src/rootfs/setup.c \
	src/rootfs/stand_ins.c \
	src/rootfs/variables.c \
	src/rootfs/toolkit.c
