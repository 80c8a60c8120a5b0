/* The steps of reading one ELF file, for binary.c. */
#ifndef CTK_ELF_ELF_H
#define CTK_ELF_ELF_H

#include "ctk/elf/binary.h"

#include <gelf.h>

enum {
    CTK_VERSION_HIDDEN = 0x8000, /* a bit of a version's number */
};

typedef struct {
    const char *name;    /* NULL where the number means no version */
    const char *library; /* NULL for a version that the file defines */
    bool hidden;
} ctk_numbered_version;

typedef struct {
    ctk_arena *arena; /* for the result */
    ctk_arena *scratch;
    Elf *elf;
    ctk_bytes image;
    unsigned parts;
    ctk_binary *binary;
    GElf_Ehdr header;
    CTK_VECTOR(GElf_Phdr) loads;
    CTK_VECTOR(Elf64_Dyn) dynamic;
    ctk_bytes strings;
    CTK_VECTOR(ctk_numbered_version) versions; /* by the numbers in DT_VERSYM */
} ctk_elf_reader;

/* The value of the last dynamic entry with this TAG, or 0. */
uint64_t ctk_elf_value(const ctk_elf_reader *reader, int64_t tag);
/* From the address in that entry to the end of its segment; empty if none holds it. */
ctk_bytes ctk_elf_table(const ctk_elf_reader *reader, int64_t tag);

/* These return what is damaged, or NULL. */
const char *ctk_elf_read(ctk_elf_reader *reader);
const char *ctk_elf_read_segments(ctk_elf_reader *reader);
const char *ctk_elf_read_symbols(const ctk_elf_reader *reader);

/* False if the range does not lie wholly in BYTES. */
static inline bool ctk_slice(ctk_bytes bytes, uint64_t offset, uint64_t size, ctk_bytes *slice)
{
    if (offset > bytes.size || size > bytes.size - offset)
        return false;
    *slice = (ctk_bytes){bytes.data + offset, size};
    return true;
}

static inline bool ctk_copy_out(ctk_bytes bytes, uint64_t offset, void *object, size_t size)
{
    ctk_bytes slice;
    if (!ctk_slice(bytes, offset, size, &slice))
        return false;
    memcpy(object, slice.data, size);
    return true;
}

#endif
