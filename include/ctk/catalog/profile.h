/* Profiles: what a target is. Built-in ones are profiles/boards/NAME.json, and the systems that
 * they name are profiles/os/NAME.json. */
#ifndef CTK_CATALOG_PROFILE_H
#define CTK_CATALOG_PROFILE_H

#include "ctk/catalog/system.h"

enum {
    CTK_PROFILE_FORMAT = 1,
    CTK_MAX_PROFILE_SIZE = 1000 * 1000
};

/* The board's driver. All zero where the profile names none. */
typedef struct {
    const char *cuda;   /* the newest release that it runs by itself */
    const char *compat; /* the component that lets it run newer ones */
    const char *compat_before;
    ctk_strings compat_gpus;
} ctk_driver;

/* An entry of "archives". All but the name and the file may be missing, and are then zero. */
typedef struct {
    const char *name;
    const char *file;
    const char *layout;
    const char *version;
    const char *license;
    ctk_digest sha256;
    uint64_t size;
} ctk_local_archive;

/* A profile with all that it extends merged in. What it does not say is NULL or empty. */
typedef struct {
    const char *name;
    const char *file;                    /* NULL for a built-in one */
    ctk_strings files;                   /* that file, and those that it extends */
    CTK_VECTOR(const cJSON *) documents; /* what each of them says by itself */
    ctk_bytes text;                      /* the first one's */
    const char *description;
    const char *kind;      /* its "target": "aarch64", "sbsa" or "x86_64" */
    const char *platform;  /* "linux-aarch64" and so on */
    const char *cuda;      /* a release, or a package set in profiles/cuda/ */
    const char *base_cuda; /* the same, before any override */
    const char *manifest;
    const char *os;
    const char *gcc;
    const char *rootfs;
    const char *l4t;
    const char *l4t_suite; /* replaces the suite of the inherited Jetson repositories */
    ctk_strings unsure;    /* facts of a built-in profile that no primary source confirms */
    const char *cpu;       /* the user's own choice */
    const char *board_cpu; /* the built-in profile's, which other GPUs can change */
    ctk_strings prefixes;  /* as typed */
    ctk_strings gpus;
    ctk_strings with;
    ctk_strings with_optional;
    ctk_strings packages;
    bool keep_static;
    ctk_driver driver;
    ctk_source_configs sources;
    ctk_repositories repositories;
    ctk_component_sources components;
    CTK_VECTOR(ctk_local_archive) archives;
    const char *setup; /* the absolute path of a script for the shell, which may not exist */
    ctk_strings allow; /* "KIND[:GLOB]", as typed */
    const cJSON *data; /* the merged document, only for merging and hashing */
} ctk_profile;
extern const ctk_field ctk_profile_fields[];

/* TYPED is a built-in profile's name or alias, however spelt, or a file. */
bool ctk_profile_load(ctk_arena *arena, const char *typed, ctk_profile *profile, ctk_error *err);
/* What a document can extend: its "extends", and then its "boards". The first is the default. */
ctk_strings ctk_profile_parents(ctk_arena *arena, const cJSON *document);
/* ctk_profile_load, as if the file TYPED held TEXT. PARENT is one of its parents, or NULL. */
bool ctk_profile_load_text(ctk_arena *arena, const char *typed, ctk_bytes text, const char *parent,
                           ctk_profile *profile, ctk_error *err);
/* Merges a profile document over PROFILE, by the rules of "extends". */
bool ctk_profile_override(ctk_arena *arena, ctk_profile *profile, const cJSON *overrides,
                          ctk_error *err);
/* Puts "FILE:LINE" before the cause, if the profile's own file lists ITEM under KEY. Gives false.
 */
bool ctk_profile_blame(const ctk_profile *profile, const char *key, const char *item,
                       ctk_error *err);
typedef CTK_VECTOR(ctk_profile) ctk_profiles;
/* Without the patch releases of JetPack, which messages need not list. */
ctk_profiles ctk_profiles_built_in(ctk_arena *arena);
/* "orin" for "lab/orin.json". */
const char *ctk_profile_name_of(ctk_arena *arena, const char *file);
/* One document, checked but not merged. NAME is for messages. */
bool ctk_profile_parse(ctk_arena *arena, ctk_bytes text, const char *name, cJSON **document,
                       ctk_error *err);

/* A copy of DOCUMENT without the keys that have no effect on a lockfile or a tree. */
cJSON *ctk_profile_tree_keys(ctk_arena *arena, const cJSON *document);

/* The entry of profiles/targets.json for a --target. Fails with NULL. */
const cJSON *ctk_target_kind(ctk_arena *arena, const char *typed, ctk_error *err);
/* TYPED is a name, an alias or "none". */
bool ctk_os_load(ctk_arena *arena, const char *typed, ctk_os *os, ctk_error *err);

/* Adds each of TYPED to PREFIXES, once and without doubled or trailing slashes. Fails with status 2
 * for one that cannot be a prefix. */
bool ctk_prefixes_add(ctk_arena *arena, ctk_strings typed, ctk_strings *prefixes, ctk_error *err);

#endif
