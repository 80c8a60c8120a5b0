/* Writes a mirror: archives first, then the indexes and manifests that name them, so that a
 * directory that is being served never lists a file that it lacks. */
#include "fetch.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/output_file.h"
#include "ctk/base/parallel.h"
#include "ctk/base/wait.h"
#include "ctk/store/cache_prune.h"

#include <stdio.h>
#include <sys/file.h>

enum {
    CHUNK_SIZE = 256 * 1024,
    MAX_DOCUMENT_SIZE = 256 << 20,
    LOCK_POLL_MS = 100,
};

typedef struct {
    ctk_blob blob;
    const char *first_path; /* where the source may have it; only an index has one */
    const char *file;       /* in the mirror */
    bool is_index;
    bool present;
} mirror_file;

typedef struct {
    ctk_store *store;
    ctk_arena *arena;
    const char *directory;
    const char *work;
    ctk_strings inputs;
    CTK_VECTOR(mirror_file) files;
    CTK_VECTOR(mirror_file *) missing;
    ctk_map by_file;
} exporter;

static bool add_file(exporter *x, mirror_file p, const char *path, ctk_error *err)
{
    if (!ctk_path_is_confined(p.blob.source) || !ctk_path_is_confined(path))
        return ctk_fail(err, CTK_FAILED, "the path '%s' leaves the source %s", path, p.blob.source);
    p.file = ctk_format(x->arena, "%s/%s/%s", x->directory, p.blob.source, path);
    const char *known = ctk_map_get(&x->by_file, p.file);
    if (known)
        return ctk_equal(known, p.blob.sha256.hex) ||
               ctk_fail(err, CTK_FAILED, "two different files would be %s", p.file);
    ctk_map_put(x->arena, &x->by_file, p.file, ctk_copy(x->arena, p.blob.sha256.hex));
    CTK_PUSH(x->arena, x->files, p);
    return true;
}

/* A corrupt file is replaced. A valid one that differs may be needed by an older lockfile. */
static bool inspect(size_t index, void *context, ctk_error *err)
{
    exporter *x = context;
    mirror_file *p = &x->files.items[index];
    ctk_digest digest;
    if (!ctk_is_file(p->file) || !ctk_hash_file(p->file, &digest, NULL, err))
        return true;
    p->present = ctk_equal(digest.hex, p->blob.sha256.hex);
    if (p->present)
        return true;
    if (!ctk_check_not_input(p->file, x->inputs, err))
        return false;
    if (p->is_index)
        return true;
    if (!ctk_is_other_archive(p->file, CTK_READ_TAR, p->blob.size, &x->store->pool)) {
        ctk_warn("%s is not the file that is listed, and is replaced", p->file);
        return true;
    }
    ctk_fail(err, CTK_FAILED,
             "the mirror has another archive at %s, which older lockfiles may need", p->file);
    return ctk_remedy(err, "write to a new directory, or remove that file if nothing needs it");
}

static bool copy_spool(const ctk_fetch *fetch, ctk_input input, const char *item, ctk_error *err)
{
    (void)item;
    const char *path = fetch->context;
    CTK_SCOPED_FD fd = ctk_open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (fd < 0)
        return ctk_fail_file(err, "create", path);
    char chunk[CHUNK_SIZE];
    for (size_t got = 1; got; input.span.start += got)
        if (!ctk_span_read(input.span, chunk, sizeof chunk, &got, err) ||
            !ctk_write_all(fd, chunk, got, path, err))
            return false;
    return true;
}

static bool export_file(size_t index, ctk_fetch *fetch, void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const exporter *x = context;
    const mirror_file *p = x->missing.items[index];
    fetch->first_path = p->first_path;
    fetch->format = p->is_index ? CTK_READ_PLAIN : CTK_READ_TAR;
    fetch->consume = copy_spool;
    fetch->context = ctk_format(&arena, "%s/%zu", x->work, index);
    return ctk_fetch_blob(fetch, err) &&
           ctk_make_directories(ctk_path_parent(&arena, p->file), err) &&
           (rename(fetch->context, p->file) == 0 || ctk_fail_file(err, "write", p->file));
}

static bool export_missing(exporter *x, bool indexes, ctk_error *err)
{
    ctk_blobs blobs = {0};
    uint64_t total = 0;
    x->missing.count = 0;
    CTK_EACH (p, x->files)
        if (!p->present && p->is_index == indexes) {
            CTK_PUSH(x->arena, x->missing, p);
            CTK_PUSH(x->arena, blobs, p->blob);
            total += p->blob.size;
        }
    ctk_warn_if_short_of_space(x->directory, total);
    if (!ctk_fetch_all(x->store, blobs, 0, export_file, x, err))
        return false;
    ctk_kill_point("mirror-archives");
    return true;
}

static bool differs(const char *file, ctk_bytes content)
{
    ctk_digest digest;
    ctk_error ignored;
    return !ctk_hash_file(file, &digest, NULL, &ignored) ||
           !ctk_equal(digest.hex, ctk_hash_bytes(content).hex);
}

static bool write_document(const exporter *x, const char *file, ctk_bytes content, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    return !differs(file, content) || (ctk_check_not_input(file, x->inputs, err) &&
                                       ctk_make_directories(ctk_path_parent(&arena, file), err) &&
                                       ctk_output_file_write(file, content, err));
}

/* The indexes that earlier requests brought must match a suite's new InRelease too. */
static bool refresh_suite(exporter *x, const ctk_document *release, const char *file,
                          ctk_error *err)
{
    ctk_arena *arena = x->arena;
    const char *suite = ctk_path_parent(arena, file);
    ctk_files files;
    if (!ctk_walk(arena, suite, &files, err))
        return false;
    CTK_EACH (old, files) {
        const char *index = ctk_path_join(arena, suite, old->path);
        if (!ctk_starts_with(ctk_path_name(index), "Packages") || ctk_map_get(&x->by_file, index))
            continue;
        const char *path = ctk_path_join(arena, ctk_path_parent(arena, release->path), old->path);
        ctk_bytes content;
        if (!ctk_fetch_document(x->store, release->source, path, MAX_DOCUMENT_SIZE, &content, err))
            ctk_warn("%s is now out of date: %s", index, err->cause);
        else if (!write_document(x, index, content, err))
            return false;
    }
    return true;
}

static ctk_bytes listing_page(ctk_arena *arena, ctk_strings names)
{
    ctk_buffer page = {.arena = arena};
    ctk_buffer_text(&page, "<!DOCTYPE html>\n<title>Index</title>\n");
    CTK_EACH (name, names) {
        const char *link = ctk_url_encode(arena, *name);
        if (!ctk_equal(link, "index.html"))
            ctk_buffer_format(&page, "<a href=\"%s\">%s</a><br>\n", link, link);
    }
    return ctk_buffer_bytes(&page);
}

/* A page is ours if it is exactly what we would write for the names that it links to. */
static bool is_own_page(ctk_arena *arena, const char *file)
{
    ctk_bytes page;
    ctk_error unreadable;
    return ctk_read_file(arena, file, MAX_DOCUMENT_SIZE, &page, &unreadable) &&
           ctk_equal(page.data, listing_page(arena, ctk_linked_names(arena, page.data, "")).data);
}

/* Not every server lists directories, and `--cuda 12.4` needs the list. */
static bool write_listing(const exporter *x, const char *directory, ctk_error *err)
{
    const char *file = ctk_path_join(x->arena, directory, "index.html");
    ctk_strings names;
    struct stat status;
    if (!ctk_is_directory(directory))
        return true;
    if (lstat(file, &status) == 0 && !is_own_page(x->arena, file)) {
        ctk_warn("%s was not written by `mirror`, so it is kept. Clients of a web server can find "
                 "only the releases that it links to, or that this ctk-sysroot knows",
                 file);
        return true;
    }
    return ctk_list_directory(x->arena, directory, &names, err) &&
           write_document(x, file, listing_page(x->arena, names), err);
}

static const char *file_of(const exporter *x, const ctk_document *document)
{
    return ctk_format(x->arena, "%s/%s/%s", x->directory, document->source, document->path);
}

static bool write_documents(exporter *x, ctk_error *err)
{
    ctk_strings listed = {0};
    CTK_EACH (document, x->store->documents) {
        const char *file = file_of(x, document);
        if (!document->content.data)
            continue;
        bool changed = ctk_is_file(file) && differs(file, document->content);
        if (changed)
            ctk_warn("%s/%s has changed upstream. The mirror still serves its older lockfiles; a "
                     "request that now resolves to newer archives must be mirrored again",
                     document->source, document->path);
        if (changed && ctk_ends_with(file, "Release") && !refresh_suite(x, document, file, err))
            return false;
        if (!write_document(x, file, document->content, err))
            return false;
        if (ctk_ends_with(file, ".json"))
            ctk_strings_add_once(x->arena, &listed, ctk_path_parent(x->arena, file));
    }
    CTK_EACH (listing, x->store->listings)
        ctk_strings_add_once(x->arena, &listed, file_of(x, listing));
    CTK_EACH (directory, listed)
        if (!write_listing(x, *directory, err))
            return false;
    return true;
}

static bool gather(exporter *x, const ctk_blob *blobs, size_t count, ctk_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!add_file(x, (mirror_file){.blob = blobs[i]}, blobs[i].path, err))
            return false;
    /* By name only: a client that does not find an index by its hash asks for that. */
    CTK_EACH (index, x->store->indexes) {
        mirror_file p = {.blob = index->blob, .first_path = index->first_path, .is_index = true};
        if (!add_file(x, p, p.blob.path, err))
            return false;
    }
    return true;
}

static bool lock_directory(const char *directory, int *fd, ctk_error *err)
{
    *fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd < 0)
        return ctk_fail_errno(err, "cannot open %s", directory);
    for (bool first = true; flock(*fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         first = false) {
        if (first)
            ctk_note("waiting for another run that is writing to %s", directory);
        if (!ctk_pause(LOCK_POLL_MS, NULL, err))
            return false;
    }
    return true;
}

bool ctk_store_export(ctk_store *store, const ctk_blob *blobs, size_t count, const char *directory,
                      ctk_strings inputs, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_SCOPED_FD lock = -1;
    exporter x = {.store = store,
                  .arena = &arena,
                  .directory = ctk_absolute_path(&arena, directory),
                  .inputs = inputs};
    x.work = ctk_path_join(&arena, x.directory, ".ctk-sysroot-work");
    ctk_release_indexes(store);
    if (!ctk_store_prepare(store, err) || !gather(&x, blobs, count, err) ||
        !ctk_make_directories(x.directory, err) || !lock_directory(x.directory, &lock, err))
        return false;
    bool done = ctk_make_directories(x.work, err) &&
                ctk_parallel(x.files.count, store->cores, inspect, &x, err) &&
                export_missing(&x, false, err) && export_missing(&x, true, err) &&
                write_documents(&x, err);
    ctk_error ignored;
    ctk_remove_all(x.work, &ignored);
    return done && (syncfs(lock) == 0 || ctk_fail_file(err, "write", directory));
}
