libctk_a_SOURCES += \
	src/plan/candidates.c \
	src/plan/closure.c \
	src/plan/compatibility.c \
	src/plan/component_packages.c \
	src/plan/held.c \
	src/plan/host_builds.c \
	src/plan/host_programs.c \
	src/plan/layout.c \
	src/plan/local.c \
	src/plan/local_layout.c \
	src/plan/lock.c \
	src/plan/lock_compare.c \
	src/plan/lock_file.c \
	src/plan/packages.c \
	src/plan/plan.c \
	src/plan/provider.c \
	src/plan/request.c \
	src/plan/resolve.c \
	src/plan/search.c \
	src/plan/shell_packages.c \
	src/plan/system.c

EXTRA_DIST += src/plan/planner.h
UNIT_TESTS += tests/unit/plan_resolve
