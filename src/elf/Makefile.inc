libctk_a_SOURCES += \
	src/elf/binary.c \
	src/elf/elf.h \
	src/elf/elf_sections.c \
	src/elf/elf_segments.c \
	src/elf/elf_symbols.c \
	src/elf/fatbin.c \
	src/elf/symbols.c
