/* The dynamic symbols of a program or library, as its loader sees them. */
#ifndef CTK_ELF_SYMBOLS_H
#define CTK_ELF_SYMBOLS_H

#include "ctk/base/map.h"
#include "ctk/base/text.h"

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

/* The definition that glibc's loader would bind REFERENCE to in this file, or NULL. */
const ctk_definition *ctk_symbols_find(const ctk_symbols *symbols, const ctk_reference *reference);
/* NAME itself, unless it is a mangled C++ name. */
const char *ctk_demangle(ctk_arena *arena, const char *name);

#endif
