/* What the loader reads. It goes by segments and addresses, never by sections, and so does this. */
#include "elf.h"

/* Far above any real file's; they bound the work that a damaged one can cause. */
enum {
    MAX_ENTRIES = 4096, /* in one table */
    MAX_NAME_LENGTH = 4096,
    MAX_RUN_PATH_LENGTH = 1 << 18,
};

enum {
    SMALLEST_PAGE = 4096,
    LARGEST_PAGE = 65536,
};

uint64_t ctk_elf_value(const ctk_elf_reader *reader, int64_t tag)
{
    uint64_t value = 0;
    CTK_EACH (entry, reader->dynamic)
        if (entry->d_tag == tag)
            value = entry->d_un.d_val;
    return value;
}

ctk_bytes ctk_elf_table(const ctk_elf_reader *reader, int64_t tag)
{
    const uint64_t address = ctk_elf_value(reader, tag);
    ctk_bytes bytes = ctk_bytes_of("");
    CTK_EACH (load, reader->loads) {
        uint64_t into = address - load->p_vaddr;
        if (address && address >= load->p_vaddr && into < load->p_filesz)
            ctk_slice(reader->image, load->p_offset + into, load->p_filesz - into, &bytes);
    }
    return bytes;
}

static const char *string_in(ctk_arena *arena, ctk_bytes bytes, uint64_t offset, size_t limit)
{
    if (offset >= bytes.size)
        return NULL;
    size_t room = bytes.size - offset < limit ? bytes.size - offset : limit;
    return memchr(bytes.data + offset, '\0', room) ? ctk_copy(arena, bytes.data + offset) : NULL;
}

static const char *name_at(const ctk_elf_reader *reader, uint64_t offset)
{
    return string_in(reader->arena, reader->strings, offset, MAX_NAME_LENGTH);
}

static void number_version(ctk_elf_reader *reader, unsigned number, ctk_numbered_version version)
{
    number &= CTK_VERSION_HIDDEN - 1;
    while (reader->versions.count <= number)
        CTK_PUSH(reader->scratch, reader->versions, {0});
    reader->versions.items[number] = version;
}

static bool read_versions_needed(ctk_elf_reader *reader, ctk_bytes table)
{
    size_t budget = MAX_ENTRIES;
    Elf64_Verneed need;
    for (uint64_t at = 0; ctk_copy_out(table, at, &need, sizeof need); at += need.vn_next) {
        const char *library = name_at(reader, need.vn_file);
        Elf64_Vernaux version;
        uint64_t next = at + need.vn_aux;
        do {
            if (!library || !budget-- || !ctk_copy_out(table, next, &version, sizeof version))
                return false;
            const char *name = name_at(reader, version.vna_name);
            if (!name)
                return false;
            if (!(version.vna_flags & VER_FLG_WEAK))
                CTK_PUSH(reader->arena, reader->binary->versions_needed, {library, name});
            number_version(
                reader, version.vna_other,
                (ctk_numbered_version){name, library, version.vna_other & CTK_VERSION_HIDDEN});
            next += version.vna_next;
        } while (version.vna_next);
        if (!need.vn_next)
            return true;
    }
    return false;
}

static bool read_versions_defined(ctk_elf_reader *reader, ctk_bytes table)
{
    ctk_strings *defined = &reader->binary->versions_defined;
    Elf64_Verdef definition;
    Elf64_Verdaux first;
    for (uint64_t at = 0;
         defined->count < MAX_ENTRIES && ctk_copy_out(table, at, &definition, sizeof definition) &&
         ctk_copy_out(table, at + definition.vd_aux, &first, sizeof first);
         at += definition.vd_next) {
        const char *name = name_at(reader, first.vda_name);
        if (!name)
            return false;
        CTK_PUSH(reader->arena, *defined, name);
        /* The base version is only the file's own name. */
        name = definition.vd_flags & VER_FLG_BASE ? NULL : name;
        number_version(reader, definition.vd_ndx, (ctk_numbered_version){.name = name});
        if (!definition.vd_next)
            return true;
    }
    return false;
}

/* Returns false if the entry names a string that the file does not hold. */
static bool read_name(const ctk_elf_reader *reader, int64_t tag, uint64_t offset)
{
    ctk_binary *binary = reader->binary;
    /* A RUNPATH hides an RPATH. */
    if (tag == DT_RUNPATH ||
        (tag == DT_RPATH && (!binary->run_path || binary->run_path_inherited))) {
        binary->run_path_inherited = tag == DT_RPATH;
        binary->run_path = string_in(reader->arena, reader->strings, offset, MAX_RUN_PATH_LENGTH);
        return binary->run_path != NULL;
    }
    if (tag != DT_SONAME && tag != DT_NEEDED && tag != DT_FILTER && tag != DT_AUXILIARY)
        return true;
    const char *name = name_at(reader, offset);
    if (tag == DT_SONAME)
        binary->soname = name;
    else if (tag == DT_NEEDED)
        CTK_PUSH(reader->arena, binary->needed, name);
    else
        CTK_PUSH(reader->arena, binary->filtees, {name, tag == DT_AUXILIARY});
    return name && (*name || tag == DT_SONAME);
}

static const char *read_dynamic(ctk_elf_reader *reader, ctk_bytes entries)
{
    ctk_binary *binary = reader->binary;
    Elf64_Dyn next;
    for (size_t i = 0;
         i < MAX_ENTRIES && ctk_copy_out(entries, i * sizeof next, &next, sizeof next) &&
         next.d_tag != DT_NULL;
         i++)
        CTK_PUSH(reader->scratch, reader->dynamic, next);
    reader->strings = ctk_elf_table(reader, DT_STRTAB);
    CTK_EACH (entry, reader->dynamic)
        if (!read_name(reader, entry->d_tag, entry->d_un.d_val))
            return "its dynamic section names a string that the file does not hold";
    if ((ctk_elf_value(reader, DT_VERNEED) &&
         !read_versions_needed(reader, ctk_elf_table(reader, DT_VERNEED))) ||
        (ctk_elf_value(reader, DT_VERDEF) &&
         !read_versions_defined(reader, ctk_elf_table(reader, DT_VERDEF))))
        return "its symbol versions cannot be read";
    const uint64_t flags = ctk_elf_value(reader, DT_FLAGS_1);
    binary->no_default_directories = flags & DF_1_NODEFLIB;
    binary->refuses_dlopen = flags & DF_1_NOOPEN;
    /* libc.so.6 has an interpreter too, and older linkers do not set the flag. */
    if (flags & DF_1_PIE || (binary->interpreter && !binary->soname))
        binary->type = CTK_BINARY_PROGRAM;
    return NULL;
}

/* A segment is mapped in whole pages, over whatever the one before it has in its first page. */
static bool suits_page(const ctk_elf_reader *reader, uint64_t page)
{
    const GElf_Phdr *before = NULL;
    CTK_EACH (load, reader->loads) {
        const uint64_t shift = load->p_vaddr - load->p_offset;
        const bool overlaps =
            before && (before->p_vaddr + before->p_memsz - 1) / page >= load->p_vaddr / page;
        if (shift % page || (overlaps && (before->p_flags & ~load->p_flags ||
                                          shift != before->p_vaddr - before->p_offset)))
            return false;
        before = load;
    }
    return true;
}

static void measure_pages(const ctk_elf_reader *reader)
{
    ctk_binary *binary = reader->binary;
    binary->largest_page = binary->alignment = LARGEST_PAGE;
    while (binary->largest_page >= SMALLEST_PAGE && !suits_page(reader, binary->largest_page))
        binary->largest_page /= 2;
    CTK_EACH (load, reader->loads)
        if (load->p_align && load->p_align < binary->alignment)
            binary->alignment = load->p_align;
}

const char *ctk_elf_read_segments(ctk_elf_reader *reader)
{
    ctk_bytes bytes, dynamic = {0};
    for (int i = 0; i < reader->header.e_phnum; i++) {
        GElf_Phdr segment;
        if (i == MAX_ENTRIES || !gelf_getphdr(reader->elf, i, &segment))
            return "its program headers cannot be read";
        if (segment.p_type == PT_TLS)
            reader->binary->tls_size = segment.p_memsz;
        if (!segment.p_filesz || segment.p_type == PT_NULL)
            continue;
        if (!ctk_slice(reader->image, segment.p_offset, segment.p_filesz, &bytes))
            return "a segment lies past the end of the file";
        if (segment.p_type == PT_LOAD)
            CTK_PUSH(reader->scratch, reader->loads, segment);
        if (segment.p_type == PT_DYNAMIC)
            dynamic = bytes;
        if (segment.p_type == PT_INTERP &&
            !(reader->binary->interpreter = string_in(reader->arena, bytes, 0, MAX_NAME_LENGTH)))
            return "the name of its interpreter is not terminated";
    }
    measure_pages(reader);
    return reader->loads.count ? read_dynamic(reader, dynamic) : "it has no segment to load";
}
