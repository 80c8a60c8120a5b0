libctk_a_SOURCES += \
	src/catalog/apt.c \
	src/catalog/apt_release.c \
	src/catalog/catalog.c \
	src/catalog/components.c \
	src/catalog/cpus.c \
	src/catalog/data.c \
	src/catalog/manifest.c \
	src/catalog/packages.c \
	src/catalog/profile.c \
	src/catalog/profile_format.c \
	src/catalog/redist.c \
	src/catalog/releases.c \
	src/catalog/ros.c \
	src/catalog/shell_rules.c \
	src/catalog/signature.c

UNIT_TESTS += tests/unit/catalog_data
