libctk_a_SOURCES += \
	src/run/board.c \
	src/run/changes.c \
	src/run/children.c \
	src/run/environment.c \
	src/run/gdb.c \
	src/run/gdb_shell.c \
	src/run/internal.h \
	src/run/interpreter.c \
	src/run/job.c \
	src/run/layer.c \
	src/run/local.c \
	src/run/machine.c \
	src/run/payload.c \
	src/run/probe.c \
	src/run/results.c \
	src/run/run.c \
	src/run/scratch.c \
	src/run/ssh.c \
	src/run/transfer.c \
	src/run/workspace.c
