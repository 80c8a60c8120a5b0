/* Looking into an archive without unpacking it. */
#include "fetch.h"

enum {
    MAX_CONTROL_SIZE = 1000 * 1000
};

typedef struct {
    bool (*visit)(const char *path, void *context);
    void *context;
} lister;

static const char *path_of(ctk_arena *arena, const ctk_visit *at)
{
    const char *name = archive_entry_pathname(at->entry);
    return ctk_path_normal(arena, name ? name : "", NULL);
}

static bool read_control(ctk_visit *at, void *text, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    at->enough = ctk_equal(path_of(&arena, at), "control");
    return !at->enough || ctk_archive_read(at->archive, ctk_sink_bounded, text, err);
}

static bool list_member(ctk_visit *at, void *context, ctk_error *err)
{
    (void)err;
    CTK_SCOPED_ARENA(arena);
    const lister *l = context;
    at->enough = !l->visit(path_of(&arena, at), l->context);
    return true;
}

static bool find_control(const ctk_fetch *fetch, ctk_input input, ctk_error *err)
{
    ctk_bounded_buffer *text = fetch->context;
    text->buffer = (ctk_buffer){.arena = fetch->store->arena};
    return ctk_read_members(input, CTK_READ_CONTROL, read_control, text, err) &&
           (text->buffer.size || ctk_fail(err, CTK_FAILED, "it has no control file"));
}

static bool list_all(const ctk_fetch *fetch, ctk_input input, ctk_error *err)
{
    return ctk_read_members(input, CTK_READ_TAR, list_member, fetch->context, err);
}

bool ctk_store_read_control(ctk_store *store, const ctk_blob *blob, ctk_bytes *control,
                            ctk_error *err)
{
    ctk_bounded_buffer text = {.limit = MAX_CONTROL_SIZE, .name = "its control file"};
    ctk_fetch fetch = {store, *blob, .consume = find_control, .context = &text};
    if (!ctk_store_prepare(store, err) || !ctk_fetch_blob(&fetch, err))
        return false;
    *control = ctk_buffer_bytes(&text.buffer);
    return true;
}

bool ctk_store_list_members(ctk_store *store, const ctk_blob *blob,
                            bool (*visit)(const char *path, void *context), void *context,
                            ctk_error *err)
{
    ctk_fetch fetch = {store, *blob, .consume = list_all, .context = &(lister){visit, context}};
    return ctk_store_prepare(store, err) && ctk_fetch_blob(&fetch, err);
}
