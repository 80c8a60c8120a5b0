/* The parts of CUDA that can be asked for: profiles/components.json. */
#ifndef CTK_CATALOG_COMPONENTS_H
#define CTK_CATALOG_COMPONENTS_H

#include "ctk/catalog/data.h"

/* Where a component comes from, unless a profile names packages for it. */
typedef enum {
    CTK_FROM_PROFILE, /* nowhere else */
    CTK_FROM_CUDA,    /* the CUDA release: its manifest or its package set */
    CTK_FROM_PRODUCT, /* a product with its own manifests, such as cuDNN */
    CTK_FROM_OS,      /* only its os_packages */
    CTK_FROM_SHELL,   /* the shell's root file system, with the packages under "shell" */
} ctk_source_kind;

typedef struct {
    const char *name; /* "cublas" */
    const char *summary;
    ctk_strings aliases;   /* NVIDIA's keys, and other spellings */
    ctk_strings libraries; /* patterns for NAME in libNAME.so: "cublas", "cublasLt", "npp*" */
    ctk_strings headers;   /* patterns for what a source includes: "cublas*.h", "thrust/" + "*" */
    ctk_strings loads;     /* patterns for the files that its libraries load by name */
    bool base;             /* every tree has it */
    bool host;             /* a tool for the host */
    ctk_source_kind kind;
    const char *product;          /* for CTK_FROM_PRODUCT */
    ctk_strings os_packages;      /* what it needs in the sysroot, as in Depends */
    ctk_strings package_names;    /* patterns for the packages that hold it */
    ctk_strings sysroot_packages; /* the same, for one that is installed in the sysroot */
    bool has_build_files;         /* its own CMake or pkg-config files, or those of sysroot.json */
    ctk_strings programs;
    const char *exists; /* for messages: in which releases; or NULL */
    const cJSON *entry; /* for the keys that only planning reads; NULL if the table lacks it */
} ctk_component;
typedef CTK_VECTOR(ctk_component) ctk_components;

ctk_components ctk_components_load(ctk_arena *arena);
/* Patterns for every package that counts as CUDA. */
ctk_strings ctk_cuda_packages_load(ctk_arena *arena, ctk_components table);
/* By name or alias, in any case. These give NULL where there is none. */
const ctk_component *ctk_component_named(ctk_components table, const char *name);
const ctk_component *ctk_component_of_package(ctk_components table, const char *package);
/* FILE is "libcublas.so.12", "libcublas_static.a" or the like. */
const ctk_component *ctk_component_of_library(ctk_components table, const char *file);
const ctk_component *ctk_component_of_header(ctk_components table, const char *header);
/* Whose file PATH in a tree is, where one package holds several components' files. Headers alone do
 * no harm, so those of a component with no library are nobody's. */
const ctk_component *ctk_component_of_path(ctk_components table, const char *target_dir,
                                           const char *path);
ctk_strings ctk_component_names(ctk_arena *arena, ctk_components table);
/* The components that it needs directly in that CUDA release. */
ctk_strings ctk_component_needs(ctk_arena *arena, const ctk_component *component, const char *cuda);

#endif
