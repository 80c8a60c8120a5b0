/* Getting files: sources, transfers, the cache, verification and unpacking.
 *
 * Statuses: 3 where a source cannot be reached or lacks the file (then err->absent is set, but not
 * for a mirror directory that does not exist at all); 4 for a wrong hash or size; 2 for a bad
 * --mirror; else 1. Results live in the arena given to ctk_store_open. */
#ifndef CTK_STORE_STORE_H
#define CTK_STORE_STORE_H

#include "ctk/base/hash.h"
#include "ctk/net/location.h"

#include <sys/stat.h>

typedef struct ctk_store ctk_store;

typedef struct {
    const char *cache;   /* NULL: CTK_SYSROOT_CACHE, then the XDG cache directory */
    ctk_strings mirrors; /* each "[SOURCE=]URL|DIR"; none: those of CTK_SYSROOT_MIRROR */
    bool offline;
    bool copy;     /* never share a tree's files with the cache by hard links */
    unsigned jobs; /* 0: a default */
} ctk_store_options;

/* Which members of an archive are kept. WANTS gets a normal path (see ctk_path_normal), on any
 * thread. KEY names the choice in the cache: equal keys must mean equal answers. */
typedef struct {
    bool (*wants)(const char *path, const void *context);
    const void *context;
    const char *key;
    /* The archive is a machine's whole root, as someone packed it: its names may be absolute or lie
     * below a top directory, and its special files are left out. */
    bool whole_root;
    bool omit_private; /* leave out what is more private than its directory */
    /* Also keep a .deb's control files, below CTK_CONTROL, and make CTK_INVENTORY. */
    bool control;
} ctk_filter;

#define CTK_CONTROL "DEBIAN/"
/* "MODE PATH" for each directory and kept member, with its type and permissions in octal. */
#define CTK_INVENTORY CTK_CONTROL ".inventory"

/* A file known by its hash. */
typedef struct {
    const char *name; /* for messages */
    const char *source;
    const char *path;
    ctk_digest sha256;
    uint64_t size;
    /* Needed to unpack. Where PATH is a local directory, the blob is a canonical, uncompressed tar
     * of the members that this keeps. */
    const ctk_filter *filter;
    /* When its cached members were last known to be intact, or 0. Those that have not changed since
     * are not read to check them. */
    int64_t intact_ns;
} ctk_blob;
typedef CTK_VECTOR(ctk_blob) ctk_blobs;

/* Directories are implied by paths. A hard link is a file with its target's contents. */
typedef struct {
    const char *path;    /* normal and confined */
    const char *symlink; /* the target, as the archive has it; NULL for a file */
    bool executable;
    uint64_t size;
    ctk_digest sha256;
    const char *file; /* in the cache, where its contents lie at OFFSET */
    uint64_t offset;
} ctk_member;
typedef CTK_VECTOR(ctk_member) ctk_members;

/* Cheap: touches neither the network nor the cache. The store closes with the arena. */
bool ctk_store_open(ctk_arena *arena, const ctk_store_options *options, ctk_store **store,
                    ctk_error *err);
const char *ctk_store_cache_directory(const ctk_store *store);

/* Says where SOURCE is when no mirror replaces it: a URL or a directory. "apt:ORIGIN" is the
 * archive of that origin (Debian) in the host's own apt sources. With ALWAYS, only a mirror that
 * names SOURCE replaces it, and a mirror of all sources serves only if it has the file. */
void ctk_store_add_source(ctk_store *store, const char *source, const char *location, bool always);
/* Fails with status 2 if a mirror names a source that is not among the KNOWN. */
bool ctk_store_check_mirrors(const ctk_store *store, ctk_strings known, ctk_error *err);
/* Where to look for PATH, in order. Any thread may call this. */
bool ctk_store_locations(ctk_arena *arena, const ctk_store *store, const char *source,
                         const char *path, bool by_hash, ctk_locations *locations, ctk_error *err);
/* Where PATH is looked for, without credentials; for messages. */
const char *ctk_store_address(ctk_store *store, const char *source, const char *path);
/* Splits a URL or file that a user gave into a location and the name in it. The location is
 * absolute and free of credentials, which the store keeps for its own requests to that location. */
bool ctk_store_locate(ctk_store *store, const char *typed, const char **location, const char **name,
                      ctk_error *err);

/* Appends each path on this machine at which PATH would be looked for. */
void ctk_store_add_local_copies(ctk_store *store, const char *source, const char *path,
                                ctk_strings *files);
/* The same for every manifest, release file and index that this run has read. */
void ctk_store_add_files_read(ctk_store *store, ctk_strings *files);

/* A file whose hash is not known beforehand: a manifest, InRelease, a key. It is downloaded once
 * per run, and cached for --offline. More than LIMIT bytes fail. A NUL follows the content. */
bool ctk_store_read(ctk_store *store, const char *source, const char *path, size_t limit,
                    ctk_bytes *content, ctk_error *err);
/* Has this run got any such file from SOURCE? */
bool ctk_store_has_served(const ctk_store *store, const char *source);
/* Makes this run's files, listings and absences the ones that --offline uses. Call it once they
 * have proved usable, so that a run with a wrong mirror spoils nothing. */
void ctk_store_commit(ctk_store *store);
/* The names in a directory of a source: by reading a local one, else from the links in its
 * index.html or its listing. Gives none where that cannot be had. */
ctk_strings ctk_store_list(ctk_store *store, const char *source, const char *directory);
/* A compressed index, checked and decompressed (as its own bytes say), up to LIMIT bytes. It is
 * looked for at FIRST_PATH, unless that is NULL, and where it is absent there, at the blob's path.
 * The decompressed form is cached, and a NUL need not follow it. */
bool ctk_store_read_index(ctk_store *store, const ctk_blob *blob, const char *first_path,
                          size_t limit, ctk_bytes *content, ctk_error *err);
/* If an index did not match its release file, as happens while a mirror is being updated: waits,
 * forgets all that this run has read, and returns true, so that the caller starts over. It does so
 * twice at most. */
bool ctk_store_should_reread(ctk_store *store);
/* Is the blob in the cache or at one of its source's locations? A server is asked. */
bool ctk_store_has(ctk_store *store, const ctk_blob *blob);
/* Fills in the hash and size of a blob from the file or directory that its source has now. */
bool ctk_store_measure(ctk_store *store, ctk_blob *blob, ctk_error *err);

/* The control file of a .deb, followed by a NUL. */
bool ctk_store_read_control(ctk_store *store, const ctk_blob *blob, ctk_bytes *control,
                            ctk_error *err);
/* Gives VISIT the normal path of each member of a tar, until it returns false. */
bool ctk_store_list_members(ctk_store *store, const ctk_blob *blob,
                            bool (*visit)(const char *path, void *context), void *context,
                            ctk_error *err);

/* Fetches, checks and unpacks all the blobs (tar or .deb) at once, and fills MEMBERS[i] for each.
 * One blob may be there twice, with different filters. Shows progress. */
bool ctk_store_unpack(ctk_store *store, const ctk_blob *blobs, size_t count, ctk_members *members,
                      ctk_error *err);
/* A file member's contents, followed by a NUL. */
bool ctk_store_member_content(ctk_arena *arena, const ctk_member *member, ctk_bytes *content,
                              ctk_error *err);
/* The read-only file in the cache that holds a member of 1 MiB or more; NULL for any other. */
const char *ctk_store_member_file(const ctk_member *member);
/* The mode that the member gets in a tree, which depends on the member alone. */
unsigned ctk_store_member_mode(const ctk_member *member);
/* Makes the new file PATH below the directory FD, with the member's contents and mode and
 * CTK_FIXED_MTIME. Its parent must exist. Any thread may call this. */
bool ctk_store_write_member(ctk_store *store, const ctk_member *member, int fd, const char *path,
                            ctk_error *err);

/* Adds the blobs, and all that this run has read through the store, to DIRECTORY/SOURCE/PATH.
 * It fails rather than replace one of the INPUTS. */
bool ctk_store_export(ctk_store *store, const ctk_blob *blobs, size_t count, const char *directory,
                      ctk_strings inputs, ctk_error *err);

/* Small notes in the cache, by any key. Losing one must be harmless: recall
 * gives NULL, and remembering never fails. */
const char *ctk_store_recall(ctk_store *store, const char *key);
void ctk_store_remember(ctk_store *store, const char *key, const char *text);
/* The files that were chosen for KEY, without their filters. */
bool ctk_store_recall_blobs(ctk_store *store, const char *key, ctk_blobs *blobs);
void ctk_store_remember_blobs(ctk_store *store, const char *key, ctk_blobs blobs);

/* A server that is out of reach takes long to fail, so it is left alone for some minutes. This
 * fails during that time. */
bool ctk_store_check_outage(ctk_store *store, const char *address, ctk_error *err);
void ctk_store_remember_outage(ctk_store *store, const char *address);
/* Does ERR mean that no server answered at ADDRESS? */
bool ctk_is_outage(const char *address, const ctk_error *err);

/* A new directory on the cache's disk. It goes with the store, or after a kill with the next run.
 */
bool ctk_store_temporary_directory(ctk_store *store, const char **path, ctk_error *err);

/* The time of a file's last change, which no program can set. */
int64_t ctk_changed_ns(const struct stat *status);

#endif
