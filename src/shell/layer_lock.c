/* Who is using a layer. Nothing that a shell writes is flushed, so the layer also records that it
 * is in use, in a way that outlasts a power cut. */
#include "layer.h"

#include "ctk/base/fs.h"

#define BOOT_ID "/proc/sys/kernel/random/boot_id"

enum {
    EXIT_WAITS = 100,
    EXIT_WAIT_US = 10000,
};

static struct flock byte_lock(short type, ctk_layer_lock byte)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static bool set_lock(int fd, int command, short type, ctk_layer_lock byte)
{
    struct flock lock = byte_lock(type, byte);
    return fcntl(fd, command, &lock) == 0;
}

static pid_t holder_of(int fd, ctk_layer_lock byte)
{
    struct flock query = byte_lock(F_WRLCK, byte);
    return fcntl(fd, F_GETLK, &query) != 0 || query.l_type == F_UNLCK ? -1 : query.l_pid;
}

bool ctk_layer_take_lock(const char *layer, int *lock, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_path_join(&arena, layer, "lock");
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return (*lock >= 0 && set_lock(*lock, F_SETLKW, F_WRLCK, CTK_LOCK_ENTERING)) ||
           ctk_fail_errno(err, "cannot lock %s", path);
}

pid_t ctk_layer_user(int lock)
{
    return holder_of(lock, CTK_LOCK_MOUNTED);
}

static bool is_in_use(int lock)
{
    return ctk_layer_user(lock) >= 0 || holder_of(lock, CTK_LOCK_IN_USE) >= 0;
}

bool ctk_layer_becomes_unused(int lock)
{
    for (int waits = 0; waits < EXIT_WAITS && is_in_use(lock); waits++)
        usleep(EXIT_WAIT_US);
    return !is_in_use(lock);
}

bool ctk_layer_was_cut_off(const ctk_entry *entry)
{
    const char *boot = ctk_optional_text(entry->arena, ctk_layer_path(entry, "boot"));
    return *boot && *boot != '-' && !ctk_equal(boot, ctk_optional_text(entry->arena, BOOT_ID)) &&
           !is_in_use(entry->lock);
}

/* In place, so that only one block has to be flushed. */
bool ctk_layer_mark_in_use(const ctk_entry *entry, ctk_error *err)
{
    const char *path = ctk_layer_path(entry, "boot");
    const ctk_bytes boot = ctk_optional_bytes(entry->arena, BOOT_ID);
    CTK_SCOPED_FD fd = ctk_open(path, O_WRONLY | O_CREAT | O_DSYNC, 0600);
    return fd >= 0 ? ctk_write_all(fd, boot.data, boot.size, path, err)
                   : ctk_fail_file(err, "write", path);
}

void ctk_layer_hold(const ctk_entry *entry)
{
    set_lock(entry->lock, F_SETLK, F_RDLCK, CTK_LOCK_IN_USE);
    if (entry->overlay)
        set_lock(entry->lock, F_SETLK, F_RDLCK, CTK_LOCK_MOUNTED);
}

/* This write is not flushed. The kernel writes the oldest changes first, so it follows the shell's
 * own to the disk. */
void ctk_layer_release(const ctk_entry *entry)
{
    set_lock(entry->lock, F_SETLK, F_UNLCK, CTK_LOCK_MOUNTED);
    set_lock(entry->lock, F_SETLK, F_UNLCK, CTK_LOCK_IN_USE);
    if (is_in_use(entry->lock) || !set_lock(entry->lock, F_SETLK, F_WRLCK, CTK_LOCK_ENTERING) ||
        is_in_use(entry->lock))
        return;
    CTK_SCOPED_FD fd = ctk_open(ctk_layer_path(entry, "boot"), O_WRONLY, 0);
    if (fd >= 0 && write(fd, "-", 1) != 1)
        _exit(1);
}
