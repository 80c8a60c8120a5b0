/* The modes of the user's files. A mode that only reflects the umask is replaced by 755 or 644.
 * A file that is more private than its directory was made so on purpose, and stays so. */
#include "bundler.h"

static mode_t mode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode : 0;
}

/* The permissions that PATH may have, or ALLPERMS if it is as open as the directories above it. */
static mode_t mode_limit(const char *path, const char *prefix, mode_t prefix_mode)
{
    CTK_SCOPED_ARENA(arena);
    const char *directory = ctk_path_parent(&arena, path);
    mode_t above = prefix_mode | mode_of(directory), own = mode_of(path);
    while (prefix && strlen(directory) > strlen(prefix))
        above |= mode_of(directory = ctk_path_parent(&arena, directory));
    if (!ctk_mode_is_private(own, above))
        return ALLPERMS;
    return S_IRWXU | (own & ACCESSPERMS) | (S_ISDIR(own) ? 0 : (own & (S_IRGRP | S_IROTH)) >> 2);
}

bool ctk_bundle_limit_mode(const ctk_bundler *self, ctk_part *part, mode_t prefix_mode,
                           ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    struct stat status;
    if (S_ISLNK(part->mode) || self->request->temporary ||
        ctk_path_is_inside(part->source, self->audit->tree->root))
        return true;
    if (stat(part->source, &status) != 0)
        return ctk_fail_errno(err, "cannot read %s", part->source);
    if (S_ISREG(status.st_mode) && (status.st_mode & (S_ISUID | S_ISGID))) {
        ctk_fail(err, CTK_USAGE, "%s is set-user-ID or set-group-ID, which a bundle cannot keep",
                 part->source);
        return ctk_remedy(err,
                          "run `chmod ug-s` on it, and grant its rights on the target, as with "
                          "sudo or a systemd unit");
    }
    mode_t limit = mode_limit(part->source, part->prefix, prefix_mode);
    /* The copy that replaces a symlink is outside the directories that protect its source. */
    if (part->prefix && !ctk_equal(part->source, ctk_path_join(&arena, part->prefix, part->path)))
        for (const char *directory = ctk_path_parent(&arena, part->source);
             !ctk_equal(directory, part->prefix); directory = ctk_path_parent(&arena, directory))
            limit &= mode_limit(directory, part->prefix, prefix_mode);
    part->is_private = limit != ALLPERMS;
    /* The copy would be readable by another group than its source. */
    if (part->is_private && self->request->format == CTK_BUNDLE_DIRECTORY &&
        status.st_gid != getegid())
        limit &= ~(mode_t)S_IRWXG;
    part->mode &= S_IFMT | limit;
    return true;
}
