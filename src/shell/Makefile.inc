libctk_a_SOURCES += \
	src/shell/apt.c \
	src/shell/binfmt.c \
	src/shell/build_stamp.c \
	src/shell/configure.c \
	src/shell/emulator.c \
	src/shell/diagnosis.c \
	src/shell/enter.c \
	src/shell/environment.c \
	src/shell/host_settings.c \
	src/shell/keeper.c \
	src/shell/layer.c \
	src/shell/layer_find.c \
	src/shell/layer_list.c \
	src/shell/layer_lock.c \
	src/shell/layer_packages.c \
	src/shell/layer_view.c \
	src/shell/namespace.c \
	src/shell/ownership.c \
	src/shell/pip.c \
	src/shell/programs.c \
	src/shell/protect.c \
	src/shell/qemu.c \
	src/shell/sandbox.c \
	src/shell/setup.c \
	src/shell/sharing.c

EXTRA_DIST += src/shell/internal.h src/shell/layer.h
