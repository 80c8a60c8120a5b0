libctk_a_SOURCES += \
	src/audit/audit.c \
	src/audit/bind.c \
	src/audit/check.c \
	src/audit/check_steps.h \
	src/audit/check_directory.c \
	src/audit/content.c \
	src/audit/development_files.c \
	src/audit/device_code.c \
	src/audit/distributions.c \
	src/audit/files.c \
	src/audit/findings.c \
	src/audit/hardware.c \
	src/audit/gaps.c \
	src/audit/host_files.c \
	src/audit/image.c \
	src/audit/layer.c \
	src/audit/loader.c \
	src/audit/missing_symbols.c \
	src/audit/modules.c \
	src/audit/needs.c \
	src/audit/package.c \
	src/audit/plugins.c \
	src/audit/package_files.c \
	src/audit/prefix.c \
	src/audit/python_imports.c \
	src/audit/python_tags.c \
	src/audit/run_paths.c \
	src/audit/stubs.c \
	src/audit/unpack.c \
	src/audit/verify.c \
	src/audit/verify_binaries.c

UNIT_TESTS += tests/unit/audit_binary
