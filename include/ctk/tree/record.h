/* A tree's record of its own files, CTK_RECORD_FILE. It does not list itself or any directory. */
#ifndef CTK_TREE_RECORD_H
#define CTK_TREE_RECORD_H

#include "ctk/base/fs.h"
#include "ctk/base/hash.h"
#include "ctk/base/map.h"

enum {
    CTK_RECORD_FORMAT = 1
};

typedef struct {
    const char *path;
    const char *link;  /* NULL for a file; then the last three fields hold */
    const char *owner; /* the archive's name; NULL for what the tool made */
    unsigned mode;
    uint64_t size;
    ctk_digest sha256;
} ctk_record_entry;
typedef CTK_VECTOR(ctk_record_entry) ctk_record_entries;

typedef struct {
    const char *tool;           /* the version and build that made the tree */
    ctk_record_entries entries; /* sorted by path */
    ctk_record_entries dropped; /* the sysroot's symlinks to libraries that it lacks */
} ctk_record;

/* The version and build: a tree that another made is not up to date. */
const char *ctk_tool_identity(ctk_arena *arena);
bool ctk_record_load(ctk_arena *arena, const char *root, ctk_record *record, ctk_error *err);
const char *ctk_record_text(ctk_arena *arena, const ctk_record *record);
/* The bytes of its files. Those that the shell shares with the rest of the tree count once. */
uint64_t ctk_record_size(const ctk_record *record);
/* NULL if the record lacks it. */
const ctk_record_entry *ctk_record_find(const ctk_record *record, const char *path);

typedef enum {
    CTK_FILE_ADDED,
    CTK_FILE_MISSING,
    CTK_FILE_CHANGED,
    CTK_FILE_NOT_EXECUTABLE,
    CTK_FILE_NOW_EXECUTABLE,
    CTK_FILE_TOUCHED, /* it has another time or other permissions, as after copying a tree */
} ctk_difference_kind;

typedef struct {
    const char *path;
    ctk_difference_kind kind;
    const char *how; /* of a changed file: "it was a regular file" */
} ctk_difference;
typedef CTK_VECTOR(ctk_difference) ctk_differences;

/* compare.c. Was FILE added to the tree at ROOT? */
bool ctk_record_lacks(const char *root, const ctk_record *record, const ctk_file *file);
/* How the tree at ROOT differs from its record, as far as shows without reading a file.
 * FILES gets all that is below ROOT; where it is NULL, added files are not looked for. */
bool ctk_record_compare(ctk_arena *arena, const char *root, const ctk_record *record,
                        ctk_files *files, ctk_differences *differences, ctk_error *err);

/* A tree that is about to be replaced. Start with only its root. */
typedef struct {
    const char *root;
    ctk_record record;
    int64_t intact_ns; /* when assembly left it, as for ctk_changed_ns; 0 if that is not known */
    ctk_strings directories;
    ctk_map intact; /* by path: the status of each file that has its recorded contents */
    ctk_files edited;
} ctk_old_tree;

#endif
