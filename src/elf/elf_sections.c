/* An ELF file's header and sections: the machine, device code and symbols. */
#include "elf.h"

enum {
    MAX_SYMBOL_LENGTH = 80,
    /* From this version of the device ABI on, the SM is the second byte of the flags. */
    CUBIN_ABI_WITH_SHIFTED_SM = 8,
};

static const char *machine_name(ctk_arena *arena, const GElf_Ehdr *header)
{
    static const struct {
        unsigned number;
        const char *name;
    } machines[] = {{EM_AARCH64, "aarch64"}, {EM_X86_64, "x86_64"}, {EM_ARM, "arm"},
                    {EM_386, "x86"},         {EM_PPC64, "ppc64"},   {EM_RISCV, "riscv"}};
    const char *name = ctk_format(arena, "ELF machine %u", header->e_machine);
    for (size_t i = 0; i < CTK_COUNT(machines); i++)
        if (machines[i].number == header->e_machine)
            name = machines[i].name;
    return ctk_format(arena, "%s%s%s", header->e_ident[EI_CLASS] == ELFCLASS32 ? "32-bit " : "",
                      header->e_ident[EI_DATA] == ELFDATA2MSB ? "big-endian " : "", name);
}

static void read_cubin(const ctk_elf_reader *reader, const GElf_Ehdr *header)
{
    unsigned shift = header->e_ident[EI_ABIVERSION] >= CUBIN_ABI_WITH_SHIFTED_SM ? 8 : 0;
    ctk_module module = {0};
    CTK_PUSH(reader->arena, module.codes,
             {.form = CTK_CODE_MACHINE, .sm = header->e_flags >> shift & 0xff});
    CTK_PUSH(reader->arena, reader->binary->modules, module);
    reader->binary->type = CTK_BINARY_DEVICE_CODE;
}

static void read_symbols(const ctk_elf_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(reader->elf, header->sh_link, symbol.st_name);
        if (!name || GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        ctk_strings *list =
            symbol.st_shndx == SHN_UNDEF ? &reader->binary->imports : &reader->binary->exports;
        CTK_PUSH(reader->arena, *list,
                 ctk_copy_n(reader->arena, name, strnlen(name, MAX_SYMBOL_LENGTH)));
    }
}

static const char *read_section(const ctk_elf_reader *reader, Elf_Scn *section, size_t names)
{
    ctk_binary *binary = reader->binary;
    GElf_Shdr header;
    ctk_bytes bytes;
    if (!gelf_getshdr(section, &header))
        return "its section table cannot be read";
    const char *name = elf_strptr(reader->elf, names, header.sh_name);
    if (header.sh_type == SHT_NOBITS && ctk_equal(name, ".text"))
        binary->type = CTK_BINARY_NONE;
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL || !header.sh_size)
        return NULL;
    if (!ctk_slice(reader->image, header.sh_offset, header.sh_size, &bytes))
        return "a section lies past the end of the file";
    if (reader->parts & CTK_READ_SYMBOLS &&
        (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
        read_symbols(reader, section, &header);
    if (!(reader->parts & CTK_READ_DEVICE_CODE))
        return NULL;
    if (header.sh_flags & SHF_EXECINSTR)
        CTK_PUSH(reader->arena, binary->code, {header.sh_offset, header.sh_size});
    if (ctk_equal(name, "__nv_relfatbin"))
        return ctk_fatbin_read(reader->arena, bytes, &binary->relocatable);
    return ctk_equal(name, ".nv_fatbin") ? ctk_fatbin_read(reader->arena, bytes, &binary->modules)
                                         : NULL;
}

static const char *read_sections(const ctk_elf_reader *reader)
{
    const GElf_Ehdr *file = &reader->header;
    reader->binary->no_sections = !file->e_shoff;
    if (!file->e_shoff)
        return file->e_type == ET_REL ? "it has no sections" : NULL;
    size_t count, names;
    ctk_bytes table;
    if (elf_getshdrnum(reader->elf, &count) != 0 || !count || count < file->e_shnum ||
        !ctk_slice(reader->image, file->e_shoff, count * sizeof(Elf64_Shdr), &table) ||
        elf_getshdrstrndx(reader->elf, &names) != 0)
        return "its section table lies past the end of the file";
    const char *damage = NULL;
    for (Elf_Scn *section = NULL; !damage && (section = elf_nextscn(reader->elf, section));)
        damage = read_section(reader, section, names);
    return damage;
}

const char *ctk_elf_read(ctk_elf_reader *reader)
{
    ctk_binary *binary = reader->binary;
    GElf_Ehdr *header = &reader->header;
    if (!reader->elf || !gelf_getehdr(reader->elf, header))
        return "its ELF header is truncated or invalid";
    if (header->e_type == ET_CORE)
        return NULL;
    if (header->e_type != ET_REL && header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return "its ELF header names no known kind of file";
    binary->machine = machine_name(reader->arena, header);
    binary->type = header->e_type == ET_REL    ? CTK_BINARY_OBJECT
                   : header->e_type == ET_EXEC ? CTK_BINARY_PROGRAM
                                               : CTK_BINARY_LIBRARY;
    /* No target is of another kind, so the machine is all that there is to say. */
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return NULL;
    const char *damage = read_sections(reader);
    if (header->e_machine == EM_CUDA)
        read_cubin(reader, header);
    return damage || !ctk_binary_is_linked(binary) ? damage : ctk_elf_read_segments(reader);
}
