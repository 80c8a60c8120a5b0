libctk_a_SOURCES += \
	src/tree/compare.c \
	src/tree/environment.c \
	src/tree/generate.c \
	src/tree/generate_bazel.c \
	src/tree/generate_compilers.c \
	src/tree/generate_packages.c \
	src/tree/identity.c \
	src/tree/memtree.c \
	src/tree/open.c \
	src/tree/output.c \
	src/tree/path_limits.c \
	src/tree/populate.c \
	src/tree/record.c \
	src/tree/relocate.c \
	src/tree/render.c \
	src/tree/root.c \
	src/tree/symlinks.c \
	src/tree/sysroot.c \
	src/tree/template.c \
	src/tree/values.c \
	src/tree/values_libraries.c \
	src/tree/vendor.c \
	src/tree/write.c

UNIT_TESTS += tests/unit/tree_template
