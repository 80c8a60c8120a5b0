/* The kept members of one archive, as an item of the cache. Its files have numbers for names:
 * 0 holds all the small members end to end, and each large one has its own. */
#ifndef CTK_STORE_MEMBER_LIST_H
#define CTK_STORE_MEMBER_LIST_H

#include "item_file.h"

#include "ctk/archive/reader.h"
#include "ctk/store/store.h"

enum {
    /* From this size on a member is read-only, and may be a hard link into the cache. */
    CTK_LARGE_MEMBER = 1 << 20,
    CTK_MAX_MEMBERS = 1000000,
};
#define CTK_MAX_KEPT_SIZE UINT64_C(64000000000)
#define CTK_MAX_UNPACKED_SIZE UINT64_C(1000000000000)

/* Writes the members that FILTER wants, and their list, into the cache item that is being made. */
bool ctk_extract(ctk_input input, const ctk_filter *filter, const char *item, ctk_error *err);

/* The list is text, with tabs between fields. These add one line each. */
void ctk_member_list_add_file(ctk_buffer *list, const ctk_item_file *file);
void ctk_member_list_add_member(ctk_buffer *list, const char *path, const ctk_member *member);
/* False where the item is corrupt. To find that out, every byte is read of the files that have
 * changed since INTACT_NS. */
bool ctk_member_list_load(ctk_arena *arena, const char *item, int64_t intact_ns,
                          ctk_members *members);

#endif
