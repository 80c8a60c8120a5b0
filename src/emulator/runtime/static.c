/* The static runtime, and a shared one that is loaded under another name or by its path. Their
 * functions are found in the symbol table of each file that is loaded, and redirected in memory to
 * those of this library. */
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    JUMP_BYTES = 16
};

void redirect(uintptr_t function, uintptr_t replacement)
{
#ifdef __aarch64__
    /* ldr x16, 8; br x16 */
    uint8_t jump[JUMP_BYTES] = {0x50, 0, 0, 0x58, 0, 0x02, 0x1f, 0xd6};
#else
    /* jmp *2(%rip); ud2 */
    uint8_t jump[JUMP_BYTES] = {0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b};
#endif
    memcpy(jump + 8, &replacement, sizeof replacement);
    uintptr_t page = function & -(uintptr_t)getpagesize();
    size_t length = function + sizeof jump - page;
    if (mprotect((void *)page, length, PROT_READ | PROT_WRITE | PROT_EXEC))
        stop("cannot change the program's code in memory: %s; use a system whose security policy "
             "allows that",
             strerror(errno));
    memcpy((void *)function, jump, sizeof jump);
    __builtin___clear_cache((char *)function, (char *)function + sizeof jump);
    mprotect((void *)page, length, PROT_READ | PROT_EXEC);
}

void *ctk_sysroot_function(const char *name)
{
    static void *library;
    Dl_info self;
    if (!library && dladdr(&library, &self))
        library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, name) : NULL;
    dlerror();
    return function;
}

static void redirect_symbols(const Elf64_Sym *symbols, size_t count, const char *names,
                             uintptr_t base)
{
    /* The first pass makes sure that these are NVIDIA's functions and not the program's own. */
    bool has_runtime = false, from_nvcc = false;
    for (int pass = 0; pass <= has_runtime; pass++) {
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
            const char *name = names + symbol->st_name;
            /* For per-thread streams, nvcc's output has a local cudaLaunchKernel of its own. */
            if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
                from_nvcc = strstr(name, ".cudafe1.");
            if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_size < JUMP_BYTES ||
                (from_nvcc && ELF64_ST_BIND(symbol->st_info) == STB_LOCAL))
                continue;
            /* PyTorch has a million symbols, and under QEMU a call for each is slow. */
            const char *stem = name + (*name == '_' ? 2 : 0);
            if (!symbol->st_shndx || *stem != 'c' || strncmp(stem, "cuda", 4))
                continue;
            has_runtime |= !strcmp(name, "__cudaRegisterFatBinary");
            void *own = pass ? ctk_sysroot_function(name) : NULL;
            if (own && (uintptr_t)own != base + symbol->st_value)
                redirect(base + symbol->st_value, (uintptr_t)own);
        }
    }
}

/* Only the runtime of this library's release has the same structures. */
static bool is_shared_runtime(const char *path, const char *names, size_t size)
{
    char soname[32];
    int length = snprintf(soname, sizeof soname, "libcudart.so.%d", CUDART_VERSION / 1000);
    return strstr(path, "libcudart") && memmem(names, size, soname, (size_t)length);
}

/* False if the file is not the one that was loaded. */
static bool redirect_file(const char *path, const struct dl_phdr_info *object)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED)
        return false;
    const Elf64_Ehdr *header = (const void *)file;
    size_t segments = object->dlpi_phnum * sizeof(Elf64_Phdr);
    bool same = header->e_phoff + segments <= size &&
                !memcmp(file + header->e_phoff, object->dlpi_phdr, segments) &&
                header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) <= size;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    for (unsigned i = 0; same && i < header->e_shnum; i++) {
        const Elf64_Shdr *table = &sections[i], *names = &sections[table->sh_link];
        if (table->sh_type == SHT_SYMTAB ||
            (table->sh_type == SHT_DYNSYM &&
             is_shared_runtime(path, file + names->sh_offset, names->sh_size)))
            redirect_symbols((const void *)(file + table->sh_offset),
                             table->sh_size / sizeof(Elf64_Sym), file + names->sh_offset,
                             object->dlpi_addr);
    }
    munmap(file, size);
    return same;
}

static bool holds(const struct dl_phdr_info *object, const void *address)
{
    for (const Elf64_Phdr *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++)
        if (at->p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - at->p_vaddr < at->p_memsz)
            return true;
    return false;
}

/* Without an address, this takes the program, which comes first. */
static int visit(struct dl_phdr_info *object, size_t size UNUSED, void *address)
{
    if (address && !holds(object, address))
        return 0;
    if (address && !holds(object, error_names))
        redirect_file(object->dlpi_name, object);
    /* The executable is the loader, where that was run with the program as its argument. */
    if (!address && !redirect_file("/proc/self/exe", object))
        redirect_file(program_invocation_name, object);
    return 1;
}

/* Every library calls this profiling hook before its constructors, which register its kernels.
 * Wrapping dlopen would be too late for those, and would lose the caller's run path. */
void __gmon_start__(void)
{
    int saved = errno;
    dl_iterate_phdr(visit, __builtin_return_address(0));
    errno = saved;
}

__attribute__((constructor)) static void redirect_program(void)
{
    int saved = errno;
    dl_iterate_phdr(visit, NULL);
    errno = saved;
}
