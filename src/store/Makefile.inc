libctk_a_SOURCES += \
	src/store/apt_sources.c \
	src/store/cache.c \
	src/store/cache.h \
	src/store/cache_prune.c \
	src/store/directory_tar.c \
	src/store/document.c \
	src/store/export.c \
	src/store/extract.c \
	src/store/fetch.c \
	src/store/fetch.h \
	src/store/fetch_all.c \
	src/store/index.c \
	src/store/internal.h \
	src/store/item_file.c \
	src/store/item_file.h \
	src/store/listing.c \
	src/store/member.c \
	src/store/member_list.c \
	src/store/member_list.h \
	src/store/mirror_list.c \
	src/store/mismatch.c \
	src/store/notes.c \
	src/store/peek.c \
	src/store/progress.c \
	src/store/source.c \
	src/store/source.h \
	src/store/store.c \
	src/store/unpack.c

UNIT_TESTS += tests/unit/store_members tests/unit/store_locations tests/unit/store_xz
UNIT_TESTS += tests/unit/properties
