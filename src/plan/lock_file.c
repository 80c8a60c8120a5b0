/* The lock as a file. It may come from anywhere, and its values go into paths and scripts. */
#include "ctk/base/fs.h"
#include "ctk/catalog/cpus.h"
#include "ctk/catalog/profile.h"
#include "ctk/net/location.h"
#include "ctk/plan/lock.h"

enum {
    MAX_LOCK_SIZE = 32 * 1000 * 1000
};

/* Each file is described once, in "archives", and a target says only how it takes that file. */
typedef struct {
    uint64_t format;
    ctk_digest request;
    ctk_archives archives;
    ctk_lock lock;
} lockfile;

static const ctk_field archive_fields[] = {
    {"name", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_archive, name)},
    {"role", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_archive, role)},
    {"version", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, version)},
    {"license", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, license)},
    {"source", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_archive, source)},
    {"path", CTK_FIELD_PATH, CTK_REQUIRED, CTK_MEMBER(ctk_archive, path)},
    {"sha256", CTK_FIELD_DIGEST, CTK_REQUIRED, CTK_MEMBER(ctk_archive, sha256)},
    {"size", CTK_FIELD_NUMBER, CTK_REQUIRED, CTK_MEMBER(ctk_archive, size)},
    {0},
};

static const ctk_field source_fields[] = {
    {"name", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_source, name)},
    {"place", CTK_FIELD_TEXT, CTK_REQUIRED, CTK_MEMBER(ctk_source, location)},
    {0},
};

static const ctk_field use_fields[] = {
    {"name", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_archive, name)},
    {"role", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_archive, role)},
    {"sha256", CTK_FIELD_DIGEST, CTK_REQUIRED, CTK_MEMBER(ctk_archive, sha256)},
    {"layout", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_archive, layout)},
    {"component", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, component)},
    {"why", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, why)},
    {"needed_by", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, needed_by)},
    {"extra", CTK_FIELD_FLAG, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, extra)},
    {"omit_private", CTK_FIELD_FLAG, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, omit_private)},
    {"replaces", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, replaces)},
    {"omitted", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, omitted)},
    {"related", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_archive, related)},
    {0},
};

static const ctk_field key_fields[] = {
    {"keys", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, keys)},
    {"key", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, key)},
    {"key_path", CTK_FIELD_PATH, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, key_path)},
    {"trusted", CTK_FIELD_FLAG, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, trusted)},
    {0},
};

static const ctk_field target_fields[] = {
    {"name", CTK_FIELD_TEXT, CTK_REQUIRED, CTK_MEMBER(ctk_target, name)},
    {"folder", CTK_FIELD_PATH, CTK_OPTIONAL, CTK_MEMBER(ctk_target, directory)},
    {"target", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_target, kind)},
    {"host", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_target, host)},
    {"platform", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_target, platform)},
    {"cuda", CTK_FIELD_DOTTED, CTK_REQUIRED, CTK_MEMBER(ctk_target, cuda)},
    {"os", CTK_FIELD_WORD, CTK_WRITTEN, CTK_MEMBER(ctk_target, os)},
    {"glibc", CTK_FIELD_DOTTED, CTK_WRITTEN, CTK_MEMBER(ctk_target, glibc)},
    {"gcc", CTK_FIELD_DOTTED, CTK_WRITTEN, CTK_MEMBER(ctk_target, gcc)},
    {"l4t", CTK_FIELD_DOTTED, CTK_WRITTEN, CTK_MEMBER(ctk_target, l4t)},
    {"driver", CTK_FIELD_DOTTED, CTK_WRITTEN, CTK_MEMBER(ctk_target, driver)},
    {"static", CTK_FIELD_FLAG, CTK_WRITTEN, CTK_MEMBER(ctk_target, keep_static)},
    {"rootfs", CTK_FIELD_FLAG, CTK_WRITTEN, CTK_MEMBER(ctk_target, rootfs)},
    {"cpu", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_target, cpu)},
    {"prefixes", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_target, prefixes)},
    {"gpus", CTK_FIELD_WORDS, CTK_REQUIRED, CTK_MEMBER(ctk_target, gpus)},
    {"components", CTK_FIELD_WORDS, CTK_REQUIRED, CTK_MEMBER(ctk_target, components)},
    {"board_components", CTK_FIELD_WORDS, CTK_WRITTEN, CTK_MEMBER(ctk_target, board_components)},
    {"packages", CTK_FIELD_WORDS, CTK_WRITTEN, CTK_MEMBER(ctk_target, packages)},
    {"overlays", CTK_FIELD_WORDS, CTK_WRITTEN, CTK_MEMBER(ctk_target, overlays)},
    {"repositories", CTK_FIELD_OBJECTS, CTK_WRITTEN,
     CTK_ITEMS(ctk_target, repositories, ctk_repository_fields)},
    {"sources", CTK_FIELD_NAMED, CTK_WRITTEN, CTK_ITEMS(ctk_target, sources, key_fields)},
    {"archives", CTK_FIELD_OBJECTS, CTK_REQUIRED, CTK_ITEMS(ctk_target, archives, use_fields)},
    {0},
};

static const ctk_field lock_fields[] = {
    {"format", CTK_FIELD_NUMBER, CTK_REQUIRED, CTK_MEMBER(lockfile, format)},
    {"request", CTK_FIELD_DIGEST, CTK_OPTIONAL, CTK_MEMBER(lockfile, request)},
    {"request_base", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(lockfile, lock.request_base)},
    {"archives", CTK_FIELD_OBJECTS, CTK_REQUIRED, CTK_ITEMS(lockfile, archives, archive_fields)},
    {"sources", CTK_FIELD_OBJECTS, CTK_WRITTEN, CTK_ITEMS(lockfile, lock.sources, source_fields)},
    {"targets", CTK_FIELD_OBJECTS, CTK_REQUIRED, CTK_ITEMS(lockfile, lock.targets, target_fields)},
    {0},
};

static const char *key_of(ctk_arena *arena, const ctk_archive *archive, bool with_hash)
{
    return ctk_format(arena, "%s %s %s", archive->name, archive->role,
                      with_hash ? archive->sha256.hex : "");
}

/* By name and role alone too: "archives" has the last word, so that a hash edited there counts. */
static ctk_map index_archives(ctk_arena *arena, ctk_archives archives)
{
    ctk_map index = {0};
    CTK_EACH (archive, archives) {
        const char *loose = key_of(arena, archive, false);
        ctk_map_put(arena, &index, key_of(arena, archive, true), archive);
        ctk_map_put(arena, &index, loose,
                    ctk_map_get(&index, loose) ? CTK_NEW(arena, ctk_archive) : archive);
    }
    return index;
}

static bool complete_use(ctk_arena *arena, const ctk_map *index, ctk_archive *use, ctk_error *err)
{
    const ctk_archive *listed = ctk_map_get(index, key_of(arena, use, true));
    listed = listed ? listed : ctk_map_get(index, key_of(arena, use, false));
    if (!listed || !listed->name)
        return ctk_fail(err, CTK_USAGE, "a target takes %s, which \"archives\" does not list",
                        use->name);
    use->version = listed->version;
    use->license = listed->license;
    use->source = listed->source;
    use->path = listed->path;
    use->sha256 = listed->sha256;
    use->size = listed->size;
    return ctk_equal(use->role, "host") || ctk_equal(use->role, "target") ||
           ctk_fail(err, CTK_USAGE, "%s has the unknown role '%s'", use->name, use->role);
}

static bool check_target(ctk_arena *arena, const ctk_target *target, ctk_error *err)
{
    const cJSON *kind = ctk_target_kind(arena, target->kind, err);
    const cJSON *platform = ctk_target_kind(arena, target->platform, err);
    if (!kind || !platform)
        return false;
    if (!ctk_equal(target->kind, ctk_json_string(kind, "name")) ||
        !ctk_equal(target->platform, ctk_json_string(platform, "platform")) ||
        (!ctk_equal(target->host, "x86_64") && !ctk_equal(target->host, "aarch64")))
        return ctk_fail(err, CTK_USAGE, "a target has an unknown host, target or platform");
    if (!target->os != !target->gcc || !target->os != !target->glibc)
        return ctk_fail(err, CTK_USAGE, "\"os\", \"gcc\" and \"glibc\" must be set together");
    CTK_EACH (gpu, target->gpus)
        if (!ctk_glob("sm_[0-9][0-9]*", *gpu))
            return ctk_fail(err, CTK_USAGE, "'%s' is no GPU architecture", *gpu);
    return target->gpus.count || ctk_fail(err, CTK_USAGE, "a target has no GPU");
}

static bool complete_target(ctk_arena *arena, const ctk_map *index, ctk_target *target,
                            ctk_error *err)
{
    const ctk_strings prefixes = target->prefixes;
    target->prefixes = (ctk_strings){0};
    if (!check_target(arena, target, err) ||
        !ctk_prefixes_add(arena, prefixes, &target->prefixes, err))
        return false;
    ctk_target_derive(arena, target);
    target->cpu_is_inferred = !target->cpu && ctk_equal(target->arch, "aarch64");
    if (target->cpu_is_inferred)
        target->cpu = ctk_cpu_of_gpus(arena, target->gpus, NULL);
    CTK_EACH (use, target->archives)
        if (!complete_use(arena, index, use, err))
            return false;
    return true;
}

bool ctk_lock_check_directories(const ctk_lock *lock, ctk_error *err)
{
    CTK_EACH (target, lock->targets) {
        const char *directory = target->directory;
        if (!directory && lock->targets.count == 1)
            continue;
        if (!directory || !ctk_path_is_confined(directory) || strchr(directory, '/') ||
            directory[0] == '.')
            return ctk_fail(err, CTK_USAGE, "'%s' cannot name a tree's directory",
                            directory ? directory : "");
        for (const ctk_target *other = lock->targets.items; other != target; other++)
            if (ctk_equal(other->directory, directory))
                return ctk_fail(err, CTK_USAGE, "two trees would both be called '%s'", directory);
    }
    return lock->targets.count || ctk_fail(err, CTK_USAGE, "there is no target");
}

static bool read_lock(ctk_arena *arena, const cJSON *document, ctk_lock *lock, ctk_error *err)
{
    lockfile file = {0};
    ctk_fields_read(arena, lock_fields, document, &file);
    *lock = file.lock;
    lock->request = ctk_json_string(document, "request");
    const ctk_map index = index_archives(arena, file.archives);
    CTK_EACH (target, lock->targets)
        if (!complete_target(arena, &index, target, err))
            return false;
    ctk_lock_sort(lock);
    return ctk_lock_check_directories(lock, err);
}

bool ctk_lock_parse(ctk_arena *arena, ctk_bytes text, const char *name, ctk_lock *lock,
                    ctk_error *err)
{
    static const ctk_schema schema = {"lock", CTK_LOCK_FORMAT, lock_fields};
    cJSON *document;
    if (ctk_schema_read(arena, &schema, text, name, &document, err) &&
        (read_lock(arena, document, lock, err) || ctk_context(err, "%s", name)))
        return true;
    if (!err->remedy[0])
        ctk_remedy(err, "restore the file, or write it again with `ctk-sysroot lock`");
    return false;
}

bool ctk_lock_load(ctk_arena *arena, const char *path, ctk_lock *lock, ctk_error *err)
{
    ctk_bytes text;
    if (!ctk_read_user_text(arena, path, MAX_LOCK_SIZE, &text, err)) {
        if (err->status != CTK_USAGE)
            ctk_remedy(err, "name a file that `ctk-sysroot lock` wrote, or TREE/ctk-sysroot.lock");
        err->status = CTK_USAGE;
        return false;
    }
    if (!ctk_lock_parse(arena, text, path, lock, err))
        return false;
    /* A project's lockfile gives the locations inside the project relative to itself. */
    const char *directory = ctk_absolute_path(arena, ctk_path_parent(arena, path));
    CTK_EACH (source, lock->sources)
        if (lock->request && ctk_starts_with(source->location, "."))
            source->location = ctk_format(arena, "%s%s", directory, source->location + 1);
    return true;
}

/* A directory's name may be any bytes, which a file URL can spell. */
static const char *location_as_utf8(ctk_arena *arena, const char *location)
{
    if (*location != '/' || ctk_equal(location, ctk_as_utf8(arena, location)))
        return location;
    return ctk_format(arena, "file://%s", ctk_url_encode(arena, location));
}

cJSON *ctk_lock_json(ctk_arena *arena, const ctk_lock *lock)
{
    lockfile file = {.format = CTK_LOCK_FORMAT,
                     .archives = ctk_lock_archives(arena, lock),
                     .lock.request_base = lock->request_base};
    if (lock->request)
        ctk_digest_parse(lock->request, &file.request);
    CTK_EACH (source, lock->sources)
        CTK_PUSH(arena, file.lock.sources,
                 {source->name, location_as_utf8(arena, source->location)});
    CTK_APPEND(arena, file.lock.targets, lock->targets);
    CTK_EACH (target, file.lock.targets) {
        target->name = ctk_as_utf8(arena, target->name);
        target->cpu = target->cpu_is_inferred ? NULL : target->cpu;
    }
    cJSON *document = ctk_json_new_object(arena);
    ctk_fields_write(lock_fields, &file, document);
    /* Only a target with a shell has these two. */
    for (cJSON *target = ctk_json_get(document, "targets")->child; target; target = target->next)
        if (!ctk_json_get(target, "repositories")->child) {
            cJSON_DeleteItemFromObject(target, "repositories");
            cJSON_DeleteItemFromObject(target, "sources");
        }
    return document;
}

const char *ctk_lock_text(ctk_arena *arena, const ctk_lock *lock)
{
    return ctk_json_text(arena, ctk_lock_json(arena, lock));
}

const char *ctk_lock_checksum(ctk_arena *arena, const ctk_lock *lock)
{
    const cJSON *document = ctk_lock_json(arena, lock);
    CTK_DATA_EACH (target, document, "targets")
        for (cJSON *use = ctk_json_get(target, "archives")->child; use; use = use->next)
            cJSON_DeleteItemFromObject(use, "needed_by");
    return ctk_copy(arena, ctk_hash_bytes(ctk_bytes_of(ctk_json_text(arena, document))).hex);
}

bool ctk_lock_check_utf8(const ctk_lock *lock, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings lines = ctk_split(&arena, ctk_lock_text(&arena, lock), "\n");
    CTK_EACH (line, lines) {
        const char *valid = ctk_as_utf8(&arena, *line);
        if (ctk_equal(*line, valid))
            continue;
        ctk_fail(err, CTK_USAGE, "a lockfile is UTF-8, and this name is not: %s",
                 ctk_trim(&arena, valid));
        return ctk_remedy(err, "rename that file or directory");
    }
    return true;
}
