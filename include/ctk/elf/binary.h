/* What an ELF file, a static archive or a fat binary says of itself. The bytes are not trusted. */
#ifndef CTK_ELF_BINARY_H
#define CTK_ELF_BINARY_H

#include "ctk/base/map.h"
#include "ctk/elf/fatbin.h"

typedef enum {
    CTK_BINARY_NONE, /* text, data, or an ELF file that holds only debug information */
    CTK_BINARY_DAMAGED,
    CTK_BINARY_PROGRAM,
    CTK_BINARY_LIBRARY,
    CTK_BINARY_OBJECT,
    CTK_BINARY_ARCHIVE,
    CTK_BINARY_THIN_ARCHIVE,
    CTK_BINARY_DEVICE_CODE, /* a .cubin or .fatbin file */
} ctk_binary_type;

/* The parts that are read only on request, since they lie all over a large file. */
enum {
    CTK_READ_DEVICE_CODE = 1,
    CTK_READ_SYMBOLS = 2,
    CTK_READ_DYNAMIC_SYMBOLS = 4,
};

typedef struct {
    const char *library;
    const char *version;
} ctk_version_need;

/* A library that a filter library takes its symbols from. */
typedef struct {
    const char *name;
    bool optional; /* DT_AUXILIARY, not DT_FILTER */
} ctk_filtee;

typedef struct {
    uint64_t offset;
    uint64_t size;
} ctk_file_range;

/* A symbol that a relocation makes the loader look up. */
typedef struct {
    const char *name;
    const char *version; /* or NULL */
    const char *library; /* the one that had that version at link time, or NULL */
    uint64_t size;
    bool weak;
    bool copy;          /* the program holds a copy of this variable, and needs the original */
    bool needs_code;    /* a program's PLT entry cannot stand in for it */
    bool exact_version; /* an unversioned definition cannot stand in for it */
} ctk_reference;

typedef struct ctk_definition {
    const char *version;               /* or NULL */
    const struct ctk_definition *next; /* of the same name */
    uint64_t size;
    bool hidden;    /* name@VERSION, not the default name@@VERSION */
    bool oldest;    /* unversioned, or of the file's first version */
    bool plt_entry; /* only a program's address for a function that is defined elsewhere */
} ctk_definition;

typedef struct {
    CTK_VECTOR(ctk_reference) references;
    ctk_map definitions;
    bool versioned;       /* it has a table of versions, if only of those that it needs */
    bool picks_code;      /* it has indirect functions, which choose their code at run time */
    bool uses_static_tls; /* its own thread-local variables are at fixed offsets */
} ctk_symbols;

typedef struct ctk_binary {
    ctk_binary_type type;
    const char *damage;  /* what is wrong with a damaged one */
    const char *machine; /* of an ELF file: "aarch64", "x86_64", "32-bit arm", ... */
    const char *interpreter;
    const char *soname;
    const char *run_path;
    bool run_path_inherited; /* it is a DT_RPATH, not a DT_RUNPATH */
    bool no_default_directories;
    bool refuses_dlopen;
    uint64_t tls_size;
    bool no_sections; /* known only where device code is read */
    ctk_strings needed;
    CTK_VECTOR(ctk_filtee) filtees;
    uint64_t largest_page;           /* with larger pages, its segments cannot be mapped */
    uint64_t alignment;              /* the least that a segment declares */
    CTK_VECTOR(ctk_file_range) code; /* its sections of instructions */
    ctk_symbols symbols;
    CTK_VECTOR(ctk_version_need) versions_needed;
    ctk_strings versions_defined;
    ctk_modules modules;     /* device code that is ready to load */
    ctk_modules relocatable; /* device code from separate compilation */
    ctk_strings imports;     /* global symbols; long names are cut short */
    ctk_strings exports;
    const char *member; /* its name in its archive */
    CTK_VECTOR(struct ctk_binary) members;
} ctk_binary;

/* The result does not point into IMAGE, which libelf wants writable. */
ctk_binary ctk_binary_parse(ctk_arena *arena, char *image, size_t size, unsigned parts);
/* These fail only if PATH is no readable file, which then counts as empty. */
bool ctk_binary_map(ctk_arena *arena, const char *path, ctk_buffer *image, ctk_error *err);
bool ctk_binary_read(ctk_arena *arena, const char *path, unsigned parts, ctk_binary *binary,
                     ctk_error *err);

/* The definition that glibc's loader would bind REFERENCE to in this file, or NULL. */
const ctk_definition *ctk_symbols_find(const ctk_symbols *symbols, const ctk_reference *reference);
/* NAME itself, unless it is a mangled C++ name. */
const char *ctk_demangle(ctk_arena *arena, const char *name);

/* Is it a program or a shared library? */
static inline bool ctk_binary_is_linked(const ctk_binary *binary)
{
    return binary->type == CTK_BINARY_PROGRAM || binary->type == CTK_BINARY_LIBRARY;
}

#endif
