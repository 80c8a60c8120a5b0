/* Writes a mirror: archives first, then the indexes and manifests that name them, so that a
 * directory that is being served never lists a file that it lacks. */
#include "fetch.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/output_file.h"
#include "ctk/base/parallel.h"
#include "ctk/store/cache_prune.h"

#include <stdio.h>
#include <sys/file.h>

enum {
    CHUNK_SIZE = 256 * 1024,
    MAX_DOCUMENT_SIZE = 256 << 20,
    LOCK_POLL_MS = 100,
};

typedef struct {
    const char *path;   /* in the mirror */
    const char *staged; /* where it is until it has been checked */
    bool present;
} mirror_file;

typedef struct {
    ctk_store *store;
    ctk_arena *arena;
    const char *directory;
    const char *work;
    ctk_strings inputs;
    ctk_fetches files; /* the context of each is a mirror_file */
    ctk_map by_file;
} exporter;

static bool copy_spool(const ctk_fetch *fetch, ctk_input input, ctk_error *err)
{
    const char *path = ((const mirror_file *)fetch->context)->staged;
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

static bool add_file(exporter *x, ctk_blob blob, ctk_read_as format, const char *first_path,
                     ctk_error *err)
{
    if (!ctk_path_is_confined(blob.source) || !ctk_path_is_confined(blob.path))
        return ctk_fail(err, CTK_FAILED, "the path '%s' leaves the source %s", blob.path,
                        blob.source);
    mirror_file *file = CTK_NEW(x->arena, mirror_file);
    file->path = ctk_format(x->arena, "%s/%s/%s", x->directory, blob.source, blob.path);
    file->staged = ctk_format(x->arena, "%s/%zu", x->work, x->files.count);
    const char *known = ctk_map_get(&x->by_file, file->path);
    if (known)
        return ctk_equal(known, blob.sha256.hex) ||
               ctk_fail(err, CTK_FAILED, "two different files would be %s", file->path);
    ctk_map_put(x->arena, &x->by_file, file->path, ctk_copy(x->arena, blob.sha256.hex));
    CTK_PUSH(x->arena, x->files,
             {x->store, blob, false, format, first_path, copy_spool, .context = file});
    return true;
}

/* A corrupt file is replaced. A valid one that differs may be needed by an older lockfile. */
static bool inspect(size_t index, void *context, ctk_error *err)
{
    exporter *x = context;
    const ctk_fetch *fetch = &x->files.items[index];
    mirror_file *p = fetch->context;
    ctk_digest digest;
    if (!ctk_is_file(p->path) || !ctk_hash_file(p->path, &digest, NULL, err))
        return true;
    p->present = ctk_equal(digest.hex, fetch->blob.sha256.hex);
    if (p->present)
        return true;
    if (!ctk_check_not_input(p->path, x->inputs, err))
        return false;
    if (fetch->format == CTK_READ_PLAIN)
        return true;
    if (!ctk_is_other_archive(p->path, CTK_READ_TAR, fetch->blob.size, &x->store->pool)) {
        ctk_warn("%s is not the file that is listed, and is replaced", p->path);
        return true;
    }
    ctk_fail(err, CTK_FAILED,
             "the mirror has another archive at %s, which older lockfiles may need", p->path);
    return ctk_remedy(err, "write to a new directory, or remove that file if nothing needs it");
}

static bool move_in(const mirror_file *file, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    return ctk_make_directories(ctk_path_parent(&arena, file->path), err) &&
           (rename(file->staged, file->path) == 0 || ctk_fail_file(err, "write", file->path));
}

static bool export_file(ctk_fetch *fetch, ctk_error *err)
{
    return ctk_fetch_blob(fetch, err) &&
           (fetch->format == CTK_READ_PLAIN || move_in(fetch->context, err));
}

/* No index is replaced until all is there, so a failed download leaves the mirror as it served. */
static bool export_missing(const exporter *x, ctk_error *err)
{
    ctk_fetches missing = {0};
    uint64_t total = 0;
    CTK_EACH (fetch, x->files)
        if (!((const mirror_file *)fetch->context)->present) {
            CTK_PUSH(x->arena, missing, *fetch);
            total += fetch->blob.size;
        }
    ctk_warn_if_short_of_space(x->directory, total);
    if (!ctk_fetch_all(x->store, missing, 0, export_file, err))
        return false;
    ctk_kill_point("mirror-archives");
    CTK_EACH (fetch, missing)
        if (fetch->format == CTK_READ_PLAIN && !move_in(fetch->context, err))
            return false;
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
        if (!add_file(x, blobs[i], CTK_READ_TAR, NULL, err))
            return false;
    /* By name only: a client that does not find an index by its hash asks for that. */
    CTK_EACH (index, x->store->indexes)
        if (!add_file(x, index->blob, CTK_READ_PLAIN, index->first_path, err))
            return false;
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
                export_missing(&x, err) && write_documents(&x, err);
    ctk_error ignored;
    ctk_remove_all(x.work, &ignored);
    return done && (syncfs(lock) == 0 || ctk_fail_file(err, "write", directory));
}
