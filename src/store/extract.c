/* Takes the wanted members out of an archive. No name of the archive's reaches the disk. */
#include "member_list.h"

#include "ctk/base/log.h"
#include "ctk/base/map.h"

#include <ctype.h>
#include <sys/param.h>

enum {
    MAX_NAME_BYTES = 256 << 20,
    MAX_WARNINGS = 10,
};

typedef struct name {
    const char *path;
    struct name *body; /* the member with the data: itself, unless it is a hard link; or NULL */
    bool replaced;     /* by a later member of that name */
    /* Only for a body. */
    mode_t mode;
    bool needed;
    ctk_member *kept; /* without its path */
} name;

typedef struct {
    ctk_arena *arena;
    const ctk_filter *filter;
    const char *top;  /* of a whole root: what stands before its usr/; or NULL */
    ctk_strings tops; /* the candidates for that */
    const char *item;
    ctk_map names;
    CTK_VECTOR(name *) all;
    CTK_VECTOR(name *) wanted;
    bool needs_second_pass; /* a member was skipped, and then named by a wanted hard link */
    size_t name_bytes;
    size_t private_count;
    uint64_t unpacked_size;
    uint64_t kept_size;
    ctk_item_file *pack;
    unsigned large_count;
    ctk_buffer large_list;
    ctk_buffer inventory;
} extraction;

typedef struct {
    ctk_item_file *file;
    ctk_hasher *hasher;
    uint64_t left;
} copy;

static bool has_control(const char *text)
{
    while (*text && !iscntrl((unsigned char)*text))
        text++;
    return *text != '\0';
}

static bool normalise(const extraction *x, ctk_arena *arena, const char *raw, const char **path,
                      ctk_error *err)
{
    if (!raw || strlen(raw) >= PATH_MAX)
        return ctk_fail(err, CTK_FAILED, "a member's name is missing or longer than %d bytes",
                        PATH_MAX - 1);
    CTK_SCOPED_ARENA(scratch);
    if ((*raw == '/' && !x->filter->whole_root) ||
        strstr(ctk_format(&scratch, "/%s/", raw), "/../"))
        return ctk_fail(err, CTK_FAILED, "the name '%s' leaves the archive's directory", raw);
    *path = ctk_copy(arena, ctk_path_normal(&scratch, raw, NULL));
    if (x->top)
        *path = ctk_starts_with(*path, x->top) ? *path + strlen(x->top) : "";
    return true;
}

static bool append(void *context, ctk_bytes chunk, ctk_error *err)
{
    copy *c = context;
    if (chunk.size > c->left)
        return ctk_fail(err, CTK_FAILED, "it is longer than its header says");
    c->left -= chunk.size;
    ctk_hasher_add(c->hasher, chunk.data, chunk.size);
    return ctk_item_file_append(c->file, chunk, err);
}

static bool copy_data(const ctk_visit *at, ctk_member *member, ctk_item_file *file, ctk_error *err)
{
    static char zeros[CTK_ARCHIVE_BLOCK];
    CTK_SCOPED_HASHER(hasher);
    copy c = {file, &hasher, member->size};
    member->file = file->path;
    member->offset = file->size;
    if (!ctk_archive_read(at->archive, append, &c, err))
        return false;
    if (c.left && !archive_entry_sparse_count(at->entry))
        return ctk_fail(err, CTK_FAILED, "it is truncated");
    while (c.left)
        if (!append(&c, (ctk_bytes){zeros, MIN(c.left, sizeof zeros)}, err))
            return false;
    member->sha256 = ctk_hasher_finish(&hasher);
    return true;
}

static bool keep_large(extraction *x, const ctk_visit *at, ctk_member *member, ctk_error *err)
{
    static const struct timespec times[] = {{CTK_FIXED_MTIME, 0}, {CTK_FIXED_MTIME, 0}};
    ctk_item_file *file;
    if (!ctk_item_file_create(x->arena, x->item, ctk_format(x->arena, "%u", ++x->large_count),
                              &file, err) ||
        !copy_data(at, member, file, err))
        return false;
    /* Where these fail, the file is copied into trees, not linked. */
    fchmod(file->fd, ctk_store_member_mode(member));
    futimens(file->fd, times);
    ctk_close(&file->fd);
    ctk_member_list_add_file(&x->large_list, file);
    return true;
}

static bool keep(extraction *x, const ctk_visit *at, name *body, ctk_error *err)
{
    ctk_member *member = body->kept = CTK_NEW(x->arena, ctk_member);
    if (S_ISLNK(body->mode)) {
        const char *symlink = archive_entry_symlink(at->entry);
        if (!symlink || !*symlink || has_control(symlink) || strlen(symlink) >= PATH_MAX)
            return ctk_fail(err, CTK_FAILED,
                            "its symlink target is empty, too long or has control characters");
        member->symlink = ctk_copy(x->arena, symlink);
        x->name_bytes += strlen(symlink);
        return true;
    }
    member->executable = body->mode & 0111;
    member->size = (uint64_t)archive_entry_size(at->entry);
    x->kept_size += member->size;
    if (x->kept_size > CTK_MAX_KEPT_SIZE)
        return ctk_fail(err, CTK_FAILED, "the files to keep exceed the limit of %s",
                        ctk_human_size(x->arena, CTK_MAX_KEPT_SIZE));
    return member->size >= CTK_LARGE_MEMBER ? keep_large(x, at, member, err)
                                            : copy_data(at, member, x->pack, err);
}

/* Checks the limits, and fills in N as if it were no hard link. */
static bool read_name(extraction *x, const ctk_visit *at, name *n, ctk_error *err)
{
    uint64_t size = (uint64_t)archive_entry_size(at->entry);
    if (at->ordinal >= CTK_MAX_MEMBERS)
        return ctk_fail(err, CTK_FAILED, "it exceeds the limit of %d members", CTK_MAX_MEMBERS);
    if (x->name_bytes > MAX_NAME_BYTES)
        return ctk_fail(err, CTK_FAILED, "its names exceed the limit of %d MiB",
                        MAX_NAME_BYTES >> 20);
    if (size > CTK_MAX_UNPACKED_SIZE - x->unpacked_size)
        return ctk_fail(err, CTK_FAILED, "it unpacks to more than the limit of %s",
                        ctk_human_size(x->arena, CTK_MAX_UNPACKED_SIZE));
    x->unpacked_size += size;
    *n = (name){.body = n, .mode = archive_entry_mode(at->entry)};
    return normalise(x, x->arena, archive_entry_pathname(at->entry), &n->path, err);
}

static bool follow_hard_link(const extraction *x, const char *link, name *n, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    const char *target = NULL;
    if (!normalise(x, &scratch, link, &target, err))
        return ctk_context(err, "the hard link '%s'", n->path);
    const name *other = ctk_map_get(&x->names, target);
    n->body = other ? other->body : NULL;
    return true;
}

static bool extract_wanted(extraction *x, const ctk_visit *at, name *n, ctk_error *err)
{
    name *body = n->body;
    if (!body)
        return ctk_fail(err, CTK_FAILED, "it is a hard link to '%s', which is not in the archive",
                        archive_entry_hardlink(at->entry));
    if (has_control(n->path))
        return x->filter->whole_root ||
               ctk_fail(err, CTK_FAILED, "its name has control characters");
    if (!S_ISREG(body->mode) && !S_ISLNK(body->mode)) {
        if (!x->filter->whole_root)
            return ctk_fail(err, CTK_FAILED, "it is a device, pipe or other special file");
        ctk_warn("%s is left out: it is a device, pipe or socket", n->path);
        return true;
    }
    CTK_PUSH(x->arena, x->wanted, n);
    body->needed = true;
    x->needs_second_pass |= body != n && !body->kept;
    return body != n || keep(x, at, body, err);
}

static bool is_directory(const name *n)
{
    return n && n->body && S_ISDIR(n->body->mode);
}

/* A tar need not list its directories. If it lists none of a file's, they count as open to all. */
static bool is_private(const extraction *x, const name *n)
{
    CTK_SCOPED_ARENA(scratch);
    mode_t above = 0;
    for (const char *end = n->path; end; end = strchr(end + 1, '/')) {
        const name *directory =
            ctk_map_get(&x->names, ctk_copy_n(&scratch, n->path, (size_t)(end - n->path)));
        if (!is_directory(directory))
            continue;
        if (ctk_mode_is_private(directory->body->mode, above))
            return true;
        above |= directory->body->mode;
    }
    return n->body && S_ISREG(n->body->mode) &&
           ctk_mode_is_private(n->body->mode, above ? above : ACCESSPERMS);
}

static bool omit_private(extraction *x, const name *n)
{
    if (!x->filter->omit_private || !is_private(x, n))
        return false;
    if (++x->private_count <= MAX_WARNINGS)
        ctk_warn("%s is left out: it or a directory above it is private%s", n->path,
                 x->private_count == MAX_WARNINGS ? "; no more such files are listed" : "");
    return true;
}

static bool take(ctk_visit *at, void *context, ctk_error *err)
{
    extraction *x = context;
    name *n = CTK_NEW(x->arena, name);
    const char *link = archive_entry_hardlink(at->entry);
    if (!read_name(x, at, n, err) || (link && !follow_hard_link(x, link, n, err)))
        return false;
    CTK_PUSH(x->arena, x->all, n);
    x->name_bytes += strlen(n->path);
    name *earlier = ctk_map_get(&x->names, n->path);
    if (earlier)
        earlier->replaced = true;
    ctk_map_put(x->arena, &x->names, n->path, n);
    const bool wanted = *n->path && !is_directory(n) &&
                        x->filter->wants(n->path, x->filter->context) && !omit_private(x, n);
    if (x->filter->control && *n->path && n->body && !has_control(n->path) &&
        (wanted || is_directory(n)))
        ctk_buffer_format(&x->inventory, "%o %s\n", n->body->mode, n->path);
    return !wanted || extract_wanted(x, at, n, err) || ctk_context(err, "the member '%s'", n->path);
}

static bool take_control(ctk_visit *at, void *context, ctk_error *err)
{
    extraction *x = context;
    name *n = CTK_NEW(x->arena, name);
    if (!read_name(x, at, n, err))
        return false;
    if (!S_ISREG(n->mode) || !ctk_is_word(n->path, "_-"))
        return true;
    n->path = ctk_format(x->arena, CTK_CONTROL "%s", n->path);
    n->mode |= S_IRGRP | S_IROTH; /* it is never private */
    CTK_PUSH(x->arena, x->wanted, n);
    return keep(x, at, n, err);
}

static bool take_skipped(ctk_visit *at, void *context, ctk_error *err)
{
    extraction *x = context;
    name *n = at->ordinal < x->all.count ? x->all.items[at->ordinal] : NULL;
    return !n || !n->needed || n->kept || keep(x, at, n, err);
}

/* Where "/usr/" begins in PATH as a system's directory, not as one that merely has that name. */
static const char *find_usr(const char *path)
{
    static const char *const marks[] = {"/usr/lib", "/usr/include/", "/usr/bin/", "/usr/local/",
                                        "/usr/share/"};
    if (ctk_starts_with(path, "/usr/") || ctk_starts_with(path, "/lib/"))
        return path;
    for (const char *at = path; (at = strstr(at, "/usr/")); at++)
        for (size_t i = 0; i < CTK_COUNT(marks); i++)
            if (ctk_starts_with(at, marks[i]))
                return at;
    return NULL;
}

static bool note_top(ctk_visit *at, void *context, ctk_error *err)
{
    (void)err;
    extraction *x = context;
    CTK_SCOPED_ARENA(scratch);
    const char *raw = archive_entry_pathname(at->entry);
    const char *path =
        ctk_format(&scratch, "/%s/", ctk_path_normal(&scratch, raw ? raw : "", NULL));
    const char *usr = find_usr(path);
    const char *top = usr ? ctk_copy_n(&scratch, path + 1, (size_t)(usr - path)) : NULL;
    if (top && (!x->tops.count || !ctk_starts_with(top, x->tops.items[x->tops.count - 1])))
        CTK_PUSH(x->arena, x->tops, ctk_copy(x->arena, top));
    at->enough = usr == path;
    return true;
}

/* The root is the outermost directory that holds usr/, and there must be only one. */
static bool choose_top(extraction *x, ctk_error *err)
{
    CTK_EACH (top, x->tops)
        if (!x->top || strlen(*top) < strlen(x->top))
            x->top = *top;
    CTK_EACH (top, x->tops)
        if (!ctk_starts_with(*top, x->top)) {
            ctk_fail(err, CTK_USAGE, "it holds several root file systems, such as %s and %s",
                     x->top, *top);
            return ctk_remedy(err, "unpack it, and give --rootfs the board's directory");
        }
    return true;
}

static bool write_list(extraction *x, ctk_error *err)
{
    ctk_buffer list = {.arena = x->arena};
    const ctk_bytes inventory = ctk_buffer_bytes(&x->inventory);
    const ctk_member member = {.size = inventory.size,
                               .sha256 = ctk_hash_bytes(inventory),
                               .file = x->pack->path,
                               .offset = x->pack->size};
    if (!ctk_item_file_append(x->pack, inventory, err))
        return false;
    ctk_member_list_add_file(&list, x->pack);
    ctk_buffer_text(&list, ctk_buffer_string(&x->large_list));
    if (inventory.size)
        ctk_member_list_add_member(&list, CTK_INVENTORY, &member);
    CTK_EACH (n, x->wanted) {
        if (!(*n)->body->kept)
            return ctk_fail(err, CTK_FAILED, "it changed while it was being read");
        /* A directory may be listed after its files. */
        if (!(*n)->replaced && !omit_private(x, *n))
            ctk_member_list_add_member(&list, (*n)->path, (*n)->body->kept);
    }
    return ctk_write_sealed(x->item, ctk_buffer_bytes(&list), err);
}

bool ctk_extract(ctk_input input, const ctk_filter *filter, const char *item, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    extraction x = {&arena, filter, .item = item, .large_list.arena = &arena,
                    .inventory.arena = &arena};
    if (!ctk_item_file_create(&arena, item, "0", &x.pack, err))
        return false;
    if (filter->control && !ctk_read_members(input, CTK_READ_CONTROL, take_control, &x, err))
        return false;
    if (filter->whole_root &&
        !(ctk_read_members(input, CTK_READ_TAR, note_top, &x, err) && choose_top(&x, err)))
        return false;
    return ctk_read_members(input, CTK_READ_TAR, take, &x, err) &&
           (!x.needs_second_pass || ctk_read_members(input, CTK_READ_TAR, take_skipped, &x, err)) &&
           write_list(&x, err);
}
