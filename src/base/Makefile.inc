libctk_a_SOURCES += \
	src/base/arena.c \
	src/base/directory.c \
	src/base/embedded.c \
	src/base/error.c \
	src/base/fields.c \
	src/base/file.c \
	src/base/hash.c \
	src/base/interrupt.c \
	src/base/json.c \
	src/base/json_parse.c \
	src/base/log.c \
	src/base/map.c \
	src/base/names.c \
	src/base/output_file.c \
	src/base/parallel.c \
	src/base/path.c \
	src/base/process.c \
	src/base/quote.c \
	src/base/read.c \
	src/base/schema.c \
	src/base/stage.c \
	src/base/text.c \
	src/base/tmpfile.c \
	src/base/version.c

nodist_libctk_a_SOURCES = embedded_files.c
CLEANFILES += embedded_files.c embedded_files.sums
EXTRA_DIST += src/base/embed.sh

# Checked on every run, and written only when a file has been added, changed or removed.
embedded_files.sums: FORCE
	$(AM_V_at)sums=$$($(SHELL) $(srcdir)/src/base/embed.sh sums $(srcdir) $(EMBEDDED_FILES)) && \
	    { test "$$sums" = "$$(cat $@ 2>/dev/null)" || echo "$$sums" >$@; }
.PHONY: FORCE

embedded_files.c: src/base/embed.sh embedded_files.sums
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/base/embed.sh code $(srcdir) $(EMBEDDED_FILES) >$@.new
	$(AM_V_at)mv $@.new $@

UNIT_TESTS += tests/unit/base_text
