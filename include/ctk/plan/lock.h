/* The lock: all that is needed to make its trees, with no profile, manifest or index. */
#ifndef CTK_PLAN_LOCK_H
#define CTK_PLAN_LOCK_H

#include "ctk/base/hash.h"
#include "ctk/catalog/catalog.h"

enum {
    CTK_LOCK_FORMAT = 1
};
/* The CUDA release of a tree that only compiles C. */
#define CTK_NO_CUDA "0.0"

typedef struct {
    const char *name;    /* the manifest's key or the package's name */
    const char *role;    /* "host" or "target" */
    const char *version; /* NULL where there is none */
    const char *license; /* as NVIDIA's manifest names it; else NULL */
    const char *source;
    const char *path;
    ctk_digest sha256;
    uint64_t size;

    /* How one tree takes it. */
    const char *layout;    /* its placement rules, in profiles/layouts.json */
    const char *component; /* NULL for a part of the OS or of gcc */
    const char *why;       /* for people only; or NULL */
    const char *needed_by; /* the package whose dependency brought it in, or NULL */
    bool extra;            /* an OS package beyond the base system */
    bool omit_private;     /* the user's own, whose private files stay out of the tree */
    ctk_strings replaces;  /* patterns: the archives whose files give way to this one's */
    ctk_strings omitted;   /* packages that it depends on, and that the tree lacks */
    ctk_strings related;   /* the same, of those that it recommends or suggests */
} ctk_archive;
typedef CTK_VECTOR(ctk_archive) ctk_archives;

/* One tree's resolved profile. A field marked "or NULL" is the only kind that may be. */
typedef struct {
    const char *name;         /* the profile's: any text */
    const char *directory;    /* under TREE where the lock has several targets, or NULL */
    const char *kind;         /* "aarch64" (a Jetson), "sbsa" or "x86_64" */
    const char *arch;         /* "aarch64" or "x86_64" */
    const char *triplet;      /* "aarch64-linux-gnu" */
    const char *host;         /* where the compilers run: "x86_64" or "aarch64" */
    const char *host_triplet; /* "x86_64-linux-gnu" */
    const char *platform;     /* NVIDIA's: "linux-aarch64", "linux-sbsa" or "linux-x86_64" */
    const char *target_dir;   /* "targets/aarch64-linux" */
    const char *cuda;         /* "12.6.1" */
    const char *os;           /* "ubuntu-22.04", or NULL for --os none */
    const char *glibc;        /* that system's, "2.35", or NULL */
    const char *gcc;          /* "11", or NULL */
    const char *l4t;          /* "36.4.3", or NULL */
    const char *driver;       /* the newest CUDA that the board's own driver runs, or NULL */
    const char *cpu;          /* "cortex-a78ae", or NULL */
    bool cpu_is_inferred;     /* the lockfile predates "cpu", which is not written back */
    bool keep_static;
    bool rootfs;                  /* the sysroot is a board's own */
    ctk_strings prefixes;         /* "/opt/ros/humble": software that the board has outside /usr */
    ctk_strings gpus;             /* "sm_87"; at least one */
    ctk_strings components;       /* short names, sorted: "cccl", "cudart", "nvcc", ... */
    ctk_strings packages;         /* those that were asked for */
    ctk_strings overlays;         /* the header fixes that apply */
    ctk_strings board_components; /* those that JetPack has installed in this same version */
    ctk_archives archives;        /* sorted */
    /* For the shell's apt and its host builds; empty without a pure root. The sources are the
     * profile's entries for these repositories, without their URLs. */
    ctk_repositories repositories;
    ctk_source_configs sources;
} ctk_target;

typedef struct {
    CTK_VECTOR(ctk_target) targets;
    ctk_sources sources; /* the default locations of the user's own; built-in ones have no entry */
    const char *request; /* these two are the checksums in ctk_project, or NULL */
    const char *request_base;
} ctk_lock;

/* "amd64" for "x86_64" and "arm64" for "aarch64", as Debian and OCI name them. */
const char *ctk_debian_architecture(const char *arch);
/* Sets arch, triplet, host_triplet and target_dir from kind, host and platform. */
void ctk_target_derive(ctk_arena *arena, ctk_target *target);
/* The one of its prefixes that holds PATH, a normal path of the board; or NULL. */
const char *ctk_target_prefix_of(const ctk_target *target, const char *path);
/* Has it a shell whose root holds only the target's packages? An older lockfile has none. */
bool ctk_has_pure_root(const ctk_target *target);
/* The names of the sources of its archives and repositories. */
ctk_strings ctk_target_source_names(ctk_arena *arena, const ctk_target *target);
/* Puts the lock in its one order. */
void ctk_lock_sort(ctk_lock *lock);
/* Do its trees have directories of their own that stay in the output directory? */
bool ctk_lock_check_directories(const ctk_lock *lock, ctk_error *err);
/* Every target's archives, sorted, with each file once per role. */
ctk_archives ctk_lock_archives(ctk_arena *arena, const ctk_lock *lock);
/* What a cold cache must fetch. */
uint64_t ctk_lock_download_size(const ctk_lock *lock);
/* The target with this DIRECTORY, or NULL. A project's only board has no directory, so across the
 * addition or removal of a second board it is known by its profile's NAME, which may be NULL. */
const ctk_target *ctk_lock_target(const ctk_lock *lock, const char *directory, const char *name);
/* NULL if there is none. A NULL LAYOUT means any. */
const ctk_archive *ctk_archive_named(ctk_archives archives, const char *name, const char *layout);
/* The lock of that one tree. */
ctk_lock ctk_lock_of_target(ctk_arena *arena, const ctk_lock *lock, const ctk_target *target);

/* A line for each difference that would change a tree; none if there is none. */
ctk_strings ctk_lock_differences(ctk_arena *arena, const ctk_lock *locked, const ctk_lock *wanted);

cJSON *ctk_lock_json(ctk_arena *arena, const ctk_lock *lock);
const char *ctk_lock_text(ctk_arena *arena, const ctk_lock *lock);
/* The SHA-256 of that text without "needed_by", whose lack makes no older lockfile outdated. */
const char *ctk_lock_checksum(ctk_arena *arena, const ctk_lock *lock);
/* Fails with status 2 if its text would not be UTF-8, as for an archive with such a file name. */
bool ctk_lock_check_utf8(const ctk_lock *lock, ctk_error *err);
/* Failures have status 2 and name NAME. */
bool ctk_lock_parse(ctk_arena *arena, ctk_bytes text, const char *name, ctk_lock *lock,
                    ctk_error *err);
bool ctk_lock_load(ctk_arena *arena, const char *path, ctk_lock *lock, ctk_error *err);

#endif
