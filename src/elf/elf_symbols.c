/* The dynamic symbol table, through the hash table and the relocations that lead the loader to it.
 */
#include "elf.h"

enum {
    FIRST_OWN_VERSION = 2,
};

typedef struct {
    const ctk_elf_reader *file;
    ctk_symbols *result;
    ctk_bytes table;
    ctk_bytes versions;
    ctk_bytes names;     /* a copy that ends with a NUL */
    unsigned char *uses; /* for each symbol, the kinds of reference that are recorded */
} symbol_reader;

typedef struct {
    Elf64_Sym entry;
    const char *name;
    Elf64_Versym version_index;
    ctk_numbered_version version;
    bool is_visible;
} dynamic_symbol;

static bool word_at(ctk_bytes bytes, uint64_t index, uint32_t *word)
{
    return ctk_copy_out(bytes, index * sizeof *word, word, sizeof *word);
}

/* Finds the indexes of the symbols that the hash table leads to. No other can be found. */
static bool find_hashed(const ctk_elf_reader *file, uint32_t *first, uint32_t *end)
{
    if (!ctk_elf_value(file, DT_GNU_HASH))
        return !ctk_elf_value(file, DT_HASH) || word_at(ctk_elf_table(file, DT_HASH), 1, end);
    const ctk_bytes table = ctk_elf_table(file, DT_GNU_HASH);
    struct {
        uint32_t buckets, first, bloom_size, bloom_shift;
    } header;
    if (!ctk_copy_out(table, 0, &header, sizeof header))
        return false;
    const uint64_t buckets = 4 + 2 * (uint64_t)header.bloom_size, chains = buckets + header.buckets;
    uint32_t word = 0;
    for (uint64_t i = buckets; i < chains; i++) {
        if (!word_at(table, i, &word))
            return false;
        *end = word > *end ? word : *end;
    }
    if (!*end || *end < header.first)
        return !*end;
    *first = header.first;
    /* The lowest bit marks the end of a chain. */
    while (word_at(table, chains + (*end)++ - header.first, &word))
        if (word & 1)
            return true;
    return false;
}

static bool symbol_at(const symbol_reader *self, uint64_t index, dynamic_symbol *symbol)
{
    *symbol = (dynamic_symbol){.version_index = VER_NDX_GLOBAL};
    Elf64_Sym *entry = &symbol->entry;
    if (!ctk_copy_out(self->table, index * sizeof *entry, entry, sizeof *entry) ||
        entry->st_name >= self->names.size)
        return false;
    symbol->name = self->names.data + entry->st_name;
    ctk_copy_out(self->versions, index * sizeof(Elf64_Versym), &symbol->version_index,
                 sizeof(Elf64_Versym));
    const unsigned number = symbol->version_index & ~CTK_VERSION_HIDDEN;
    if (number < self->file->versions.count)
        symbol->version = self->file->versions.items[number];
    const unsigned visibility = ELF64_ST_VISIBILITY(entry->st_other);
    symbol->is_visible = ELF64_ST_BIND(entry->st_info) != STB_LOCAL && visibility != STV_HIDDEN &&
                         visibility != STV_INTERNAL;
    return true;
}

static void add_definition(const symbol_reader *self, const dynamic_symbol *symbol)
{
    const Elf64_Sym *entry = &symbol->entry;
    const unsigned type = ELF64_ST_TYPE(entry->st_info);
    const bool has_value =
        entry->st_value || entry->st_shndx == SHN_ABS || (type == STT_TLS && entry->st_shndx);
    if (!has_value || !symbol->is_visible || type == STT_SECTION || type == STT_FILE)
        return;
    ctk_definition *definition = CTK_NEW(self->file->arena, ctk_definition);
    *definition = (ctk_definition){
        .version = symbol->version.name,
        .next = ctk_map_get(&self->result->definitions, symbol->name),
        .size = entry->st_size,
        .hidden = symbol->version_index & CTK_VERSION_HIDDEN,
        .oldest = (symbol->version_index & ~CTK_VERSION_HIDDEN) <= FIRST_OWN_VERSION,
        .plt_entry = entry->st_shndx == SHN_UNDEF,
    };
    ctk_map_put(self->file->arena, &self->result->definitions, symbol->name, definition);
    self->result->picks_code |= type == STT_GNU_IFUNC;
}

static bool read_definitions(const symbol_reader *self)
{
    uint32_t first = 0, end = 0;
    if (!find_hashed(self->file, &first, &end))
        return false;
    for (uint32_t i = first; i < end; i++) {
        dynamic_symbol symbol;
        if (!symbol_at(self, i, &symbol))
            return false;
        add_definition(self, &symbol);
    }
    return true;
}

/* The numbers of the two architectures' relocations do not overlap. */
static bool add_relocation(const symbol_reader *self, uint64_t index, uint64_t type)
{
    dynamic_symbol symbol = {0};
    if (index && type && !symbol_at(self, index, &symbol))
        return false;
    const bool is_own = !index || symbol.entry.st_shndx != SHN_UNDEF;
    const bool is_copy = type == R_AARCH64_COPY || type == R_X86_64_COPY;
    const bool is_call = type == R_AARCH64_JUMP_SLOT || type == R_X86_64_JUMP_SLOT;
    const unsigned use = 1U << (is_copy + 2 * is_call);
    self->result->picks_code |= type == R_AARCH64_IRELATIVE || type == R_X86_64_IRELATIVE;
    self->result->uses_static_tls |=
        is_own && (type == R_AARCH64_TLS_TPREL || type == R_X86_64_TPOFF64);
    /* What the file defines is always found, if not elsewhere then in the file itself. */
    if (!symbol.is_visible || self->uses[index] & use || (is_own && !is_copy))
        return true;
    self->uses[index] |= use;
    const ctk_reference reference = {
        .name = symbol.name,
        .version = symbol.version.name,
        .library = symbol.version.library,
        .size = symbol.entry.st_size,
        .weak = ELF64_ST_BIND(symbol.entry.st_info) == STB_WEAK,
        .copy = is_copy,
        .needs_code = is_call,
        .exact_version = symbol.version.hidden,
    };
    CTK_PUSH(self->file->arena, self->result->references, reference);
    return true;
}

static bool read_relocations(const symbol_reader *self, int64_t address_tag, int64_t size_tag)
{
    const ctk_bytes table = ctk_elf_table(self->file, address_tag);
    const uint64_t size = ctk_elf_value(self->file, size_tag);
    Elf64_Rela entry;
    for (uint64_t at = 0; at + sizeof entry <= size; at += sizeof entry)
        if (!ctk_copy_out(table, at, &entry, sizeof entry) ||
            !add_relocation(self, ELF64_R_SYM(entry.r_info), ELF64_R_TYPE(entry.r_info)))
            return false;
    return true;
}

const char *ctk_elf_read_symbols(const ctk_elf_reader *reader)
{
    if (!ctk_elf_value(reader, DT_SYMTAB))
        return NULL;
    symbol_reader self = {reader, &reader->binary->symbols,
                          .table = ctk_elf_table(reader, DT_SYMTAB)};
    /* Only the pages that are used take memory. */
    self.uses = ctk_alloc(reader->scratch, self.table.size / sizeof(Elf64_Sym) + 1, 1);
    uint64_t size = ctk_elf_value(reader, DT_STRSZ);
    if (!size || size > reader->strings.size)
        size = reader->strings.size;
    self.names = (ctk_bytes){ctk_copy_n(reader->arena, reader->strings.data, size), size};
    self.result->versioned = reader->versions.count && ctk_elf_value(reader, DT_VERSYM);
    if (self.result->versioned)
        self.versions = ctk_elf_table(reader, DT_VERSYM);
    if (!read_definitions(&self))
        return "its dynamic symbols cannot be read";
    if (!read_relocations(&self, DT_RELA, DT_RELASZ) ||
        !read_relocations(&self, DT_JMPREL, DT_PLTRELSZ))
        return "its relocations cannot be read";
    return NULL;
}
