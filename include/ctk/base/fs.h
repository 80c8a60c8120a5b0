/* Files and directories. */
#ifndef CTK_BASE_FS_H
#define CTK_BASE_FS_H

#include "ctk/base/path.h"
#include "ctk/base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The time stamp of everything in a tree, bundle or image: 2000-01-01 UTC. */
#define CTK_FIXED_MTIME 946684800
/* The same for utimensat. */
#define CTK_FIXED_TIMES ((const struct timespec[]){{CTK_FIXED_MTIME, 0}, {CTK_FIXED_MTIME, 0}})

void ctk_close(int *fd);
/* Declares a descriptor that is closed when it goes out of scope, unless it is negative. */
#define CTK_SCOPED_FD __attribute__((cleanup(ctk_close))) int

/* As ctk_fail_errno with "cannot ACTION PATH", but records the path. Use it for whatever can fill a
 * disk, since the remedy depends on which disk that is. */
void ctk_error_set_file(ctk_error *err, const char *action, const char *path);
#define ctk_fail_file(...) (ctk_error_set_file(__VA_ARGS__), ctk_false())

bool ctk_is_file(const char *path);
bool ctk_is_directory(const char *path);
/* Is a file system, directory or file mounted at PATH? A symlink is not followed. */
bool ctk_is_mount_point(const char *path);
/* Gives the file the owner and group in STATUS, as far as this user may. */
void ctk_copy_owner(int fd, const struct stat *status);
/* Does the mode OWN keep out users who may enter the directories above it, whose modes together are
 * ABOVE? A umask treats a file and its directories alike, so such a file is private on purpose. */
bool ctk_mode_is_private(mode_t own, mode_t above);
/* With symlinks resolved as far as the path exists. */
char *ctk_absolute_path(ctk_arena *arena, const char *path);
/* PATH, unless it is too long for a system call, as an archive's deepest names become in a tree.
 * Then it is a short name for the same file, valid as long as the arena. A relative PATH starts
 * at the descriptor DIRECTORY, which may be AT_FDCWD. */
const char *ctk_short_path_at(ctk_arena *arena, int directory, const char *path);
const char *ctk_short_path(ctk_arena *arena, const char *path);
/* open() for a path of any length, with O_CLOEXEC. */
int ctk_open(const char *path, int flags, mode_t mode);
/* NULL if PATH is not a symlink. */
char *ctk_read_link(ctk_arena *arena, const char *path);
/* Follows PATH inside ROOT as in a chroot; see ctk_path_resolve. The result is relative to ROOT. */
char *ctk_resolve_in(ctk_arena *arena, const char *root, const char *path, bool *escaped);
/* The same, with ROOT before the result. NULL for a loop, or if ROOT is NULL. */
const char *ctk_follow_in(ctk_arena *arena, const char *root, const char *path);

/* Refuses more than LIMIT bytes. The data is followed by a NUL. Sets err->absent if it is. */
bool ctk_read_file(ctk_arena *arena, const char *path, size_t limit, ctk_bytes *content,
                   ctk_error *err);
/* For the files that users write. Removes the byte-order mark of Windows editors, converting from
 * UTF-16 if the mark says so. A failure has status 2, names NAME and leaves TEXT as it was. */
bool ctk_decode_user_text(ctk_arena *arena, ctk_bytes *text, const char *name, ctk_error *err);
/* ctk_read_file, followed by the above. */
bool ctk_read_user_text(ctk_arena *arena, const char *path, size_t limit, ctk_bytes *text,
                        ctk_error *err);

/* Reading what may be absent. What cannot be read counts as empty.
 * The text of a regular file of up to 16 MiB. PATH may be NULL. */
const char *ctk_optional_text(ctk_arena *arena, const char *path);
/* The bytes of a regular file of up to 1 GiB, such as a program. PATH may be NULL. */
ctk_bytes ctk_optional_bytes(ctk_arena *arena, const char *path);
/* The names in a directory, sorted. */
ctk_strings ctk_optional_names(ctk_arena *arena, const char *path);

/* NAME is for the error message. */
bool ctk_write_all(int fd, const void *data, size_t size, const char *name, ctk_error *err);
typedef struct {
    int fd;
    const char *name;
} ctk_open_file;
/* A sink whose context is a ctk_open_file. */
bool ctk_sink_file(void *open_file, ctk_bytes chunk, ctk_error *err);
/* Replaces the file atomically, with exactly this MODE. A device or pipe is written in place. */
bool ctk_write_file(const char *path, ctk_bytes content, mode_t mode, ctk_error *err);
/* Copies from the current offset of FROM to its end. */
bool ctk_copy_data(int from, int to, const char *name, ctk_error *err);
bool ctk_copy_file(const char *from, const char *to, mode_t mode, ctk_error *err);

/* Makes the directory and its parents, as `mkdir -p` does. */
bool ctk_make_directories(const char *path, ctk_error *err);
/* A private directory under TMPDIR, removed when the arena is freed. */
bool ctk_temporary_directory(ctk_arena *arena, const char **path, ctk_error *err);
/* What the path of every such directory begins with. */
const char *ctk_temporary_prefix(ctk_arena *arena);
/* As `rm -rf`, also for read-only directories. Symlinks are not followed, and it fails at a mount
 * point. */
bool ctk_remove_all(const char *path, ctk_error *err);

/* The names in a directory, sorted. */
bool ctk_list_directory(ctk_arena *arena, const char *path, ctk_strings *names, ctk_error *err);

typedef struct {
    const char *path; /* relative to the root of the walk */
    struct stat status;
} ctk_file;
typedef CTK_VECTOR(ctk_file) ctk_files;

/* All that is below ROOT, each directory before its sorted contents. Symlinks are not followed. */
bool ctk_walk(ctk_arena *arena, const char *root, ctk_files *files, ctk_error *err);
/* The same, with a thread for each core. */
bool ctk_walk_in_parallel(ctk_arena *arena, const char *root, ctk_files *files, ctk_error *err);

#endif
