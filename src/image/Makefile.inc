libctk_a_SOURCES += \
	src/image/base_image.c \
	src/image/config.c \
	src/image/contents.c \
	src/image/image.c \
	src/image/installed.c \
	src/image/internal.h \
	src/image/layers.c \
	src/image/oci_layout.c \
	src/image/output.c \
	src/image/sbom.c \
	src/image/shell_image.c \
	src/image/tag.c \
	src/image/tar.c \
	src/image/tree_image.c \
	src/image/unpack.c

UNIT_TESTS += tests/unit/image_tar
