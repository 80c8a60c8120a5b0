/* Members out of the cache: into memory, or into a tree by clone, hard link or copy. */
#include "internal.h"
#include "member_list.h"

#include "ctk/base/interrupt.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/param.h>

enum {
    CHUNK_SIZE = 128 * 1024
};

unsigned ctk_store_member_mode(const ctk_member *member)
{
    return (member->executable ? 0555 : 0444) | (member->size < CTK_LARGE_MEMBER ? 0200 : 0);
}

const char *ctk_store_member_file(const ctk_member *member)
{
    return member->size >= CTK_LARGE_MEMBER ? member->file : NULL;
}

static bool open_data(const ctk_member *member, int *fd, ctk_error *err)
{
    if (!member->file)
        return ctk_fail(err, CTK_FAILED, "%s is a symlink, not a file", member->path);
    *fd = open(member->file, O_RDONLY | O_CLOEXEC);
    return *fd >= 0 || ctk_fail_errno(err, "cannot read %s", member->file);
}

static bool read_data(const ctk_member *member, int fd, uint64_t offset, char *data, size_t size,
                      ctk_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, data + done, size - done, (off_t)(member->offset + offset + done));
        if (got < 0)
            return ctk_fail_errno(err, "cannot read %s", member->file);
        if (got == 0) {
            ctk_fail(err, CTK_FAILED, "%s was changed during this run", member->file);
            return ctk_remedy(err, "run the command again, which repairs the cache");
        }
        done += (size_t)got;
    }
    return true;
}

bool ctk_store_member_content(ctk_arena *arena, const ctk_member *member, ctk_bytes *content,
                              ctk_error *err)
{
    CTK_SCOPED_FD fd = -1;
    if (!open_data(member, &fd, err))
        return false;
    char *data = ctk_alloc(arena, member->size + 1, 1);
    *content = (ctk_bytes){data, member->size};
    return read_data(member, fd, 0, data, member->size, err);
}

/* Not sendfile, which some file systems refuse, such as eCryptfs. */
static bool copy_member(const ctk_member *member, int from, int to, const char *path,
                        ctk_error *err)
{
    char chunk[CHUNK_SIZE];
    for (uint64_t done = 0; done < member->size; done += sizeof chunk) {
        const size_t size = MIN(member->size - done, sizeof chunk);
        if (!ctk_interrupt_check(err) || !read_data(member, from, done, chunk, size, err) ||
            !ctk_write_all(to, chunk, size, path, err))
            return false;
    }
    return true;
}

/* A hard link shares its mode, time and owner with other trees, which may have changed them.
 */
static bool may_hard_link(const ctk_store *store, const ctk_member *member, int from)
{
    struct stat status;
    return !store->copy && fstat(from, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & ALLPERMS) == ctk_store_member_mode(member) &&
           status.st_mtim.tv_sec == CTK_FIXED_MTIME && status.st_mtim.tv_nsec == 0;
}

static bool create(int fd, const char *path, int *to, ctk_error *err)
{
    *to = openat(fd, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return *to >= 0 || ctk_fail_file(err, "create", path);
}

bool ctk_store_write_member(ctk_store *store, const ctk_member *member, int fd, const char *path,
                            ctk_error *err)
{
    static const struct timespec times[] = {{CTK_FIXED_MTIME, 0}, {CTK_FIXED_MTIME, 0}};
    CTK_SCOPED_FD from = -1;
    CTK_SCOPED_FD to = -1;
    if (!open_data(member, &from, err) || !create(fd, path, &to, err))
        return false;
    bool large = member->size >= CTK_LARGE_MEMBER;
    bool cloned = large && ioctl(to, FICLONE, from) == 0;
    if (large && !cloned && may_hard_link(store, member, from)) {
        ctk_close(&to);
        if (unlinkat(fd, path, 0) == 0 && linkat(AT_FDCWD, member->file, fd, path, 0) == 0)
            return true;
        if (!create(fd, path, &to, err))
            return false;
    }
    if (!cloned && !copy_member(member, from, to, path, err))
        return false;
    return (fchmod(to, ctk_store_member_mode(member)) == 0 && futimens(to, times) == 0) ||
           ctk_fail_errno(err, "cannot set the mode and time of %s", path);
}
