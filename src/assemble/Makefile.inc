libctk_a_SOURCES += \
	src/assemble/assemble.c \
	src/assemble/edits.c \
	src/assemble/survey.c \
	src/assemble/unshare.c
