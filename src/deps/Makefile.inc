libctk_a_SOURCES += \
	src/deps/deps.c \
	src/deps/deps_build.c \
	src/deps/deps_source.c \
	src/deps/ros_condition.c \
	src/deps/ros_packages.c \
	src/deps/ros_workspace.c \
	src/deps/ros_yaml_file.c \
	src/deps/rosdep.c \
	src/deps/rosdep_sources.c \
	src/deps/scan.c \
	src/deps/scan.h
