/* From a registered fat binary to a program: cuobjdump prints its PTX. */
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The wrapper is the one in the toolkit's fatbinary_section.h. */
enum {
    WRAPPER_MAGIC = 0x466243b1,
    WRAPPER_LINKED = 2,
    PIPE_BYTES = 65536
};
#define FATBIN_MAGIC 0xba55ed50u

/* All that is read of a fat binary is how long it is. */
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} Fatbin;

typedef struct {
    int magic, version;
    const Fatbin *fatbin;
    const Fatbin *const *linked; /* ends with NULL */
} Wrapper;

/* The host's programs must not look for the target's libraries. */
static char **host_environment(void)
{
    char **list = NULL;
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, "LD_", 3))
            *APPEND(list, count) = *entry;
    *APPEND(list, count) = NULL;
    return list;
}

pid_t start_script(const char *script, const char *zeroth, const char *first, int input, int output)
{
    const char *arguments[] = {"/bin/sh", "-c", script, zeroth, first, NULL};
    char **environment = host_environment();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int error = posix_spawn(&child, arguments[0], &actions, NULL, (char **)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return error ? -1 : child;
}

char *read_all(int descriptor)
{
    char *text = NULL;
    for (size_t size = 0;;) {
        text = reallocate(text, size + PIPE_BYTES + 1);
        ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, text + size, PIPE_BYTES));
        size += (size_t)MAX(got, 0);
        text[size] = '\0';
        if (got <= 0)
            return text;
    }
}

#define DUMP_COMPLETE "ctk-sysroot: end of the listing"

static char *dump_fatbin(const Image *image, const Fatbin *fatbin)
{
    char *tool = getenv("CTK_EMULATOR_CUOBJDUMP");
    if (!tool)
        stop(
            "cuobjdump was not named; start the program with `ctk-sysroot run TREE --emulate-gpu`");
    if (fatbin->magic != FATBIN_MAGIC)
        stop_uncovered("%s has device code in a form that is not covered", file_at(image->wrapper));
    int ends[2], file = memfd_create("fatbin", MFD_CLOEXEC);
    size_t size = fatbin->header_size + fatbin->size;
    if (file < 0 || write(file, fatbin, size) != (ssize_t)size || pipe2(ends, O_CLOEXEC))
        stop("cannot run %s: %s; check the limits in `ulimit -a`", tool, strerror(errno));
    /* Success is reported through the pipe: the program may ignore SIGCHLD or reap our child. */
    pid_t child = start_script("\"$0\" -all -ptx /proc/self/fd/0 && printf '" DUMP_COMPLETE "'",
                               tool, NULL, file, ends[1]);
    close(file);
    close(ends[1]);
    char *text = read_all(ends[0]);
    close(ends[0]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    char *end = strstr(text, DUMP_COMPLETE);
    if (!end)
        stop("%s could not print the device code of %s; check the tree with `ctk-sysroot verify`",
             tool, file_at(image->wrapper));
    *end = '\0';
    return text;
}

typedef struct {
    const char *ptx; /* the newest that the GPU could compile, or else the oldest */
    unsigned ptx_sm, binary_sm;
} Choice;

/* Cuts the listing into its sections, each of which starts with a line like "Fatbin ptx code:". */
static Choice choose_code(char *listing)
{
    Choice choice = {0};
    unsigned sm = emulated_gpu()->sm;
    for (char *section = strstr(listing, "\nFatbin "), *next; section; section = next) {
        next = strstr(++section, "\nFatbin ");
        if (next)
            *next = '\0';
        const char *line = strstr(section, "\narch = "), *ptx = strstr(section, ".version");
        unsigned own = line ? (unsigned)strtoul(line + strcspn(line, "0123456789"), NULL, 10) : 0;
        if (!strncmp(section, "Fatbin elf", 10)) {
            if (own / 10 == sm / 10 && own <= sm && own > choice.binary_sm)
                choice.binary_sm = own;
        } else if (ptx &&
                   (!choice.ptx || (choice.ptx_sm > sm ? own < choice.ptx_sm
                                                       : own <= sm && own > choice.ptx_sm))) {
            choice.ptx = ptx;
            choice.ptx_sm = own;
        }
    }
    return choice;
}

static void add_ptx(const Image *image, const char *ptx)
{
    size_t size = strlen(ptx);
    uint64_t copy = ask_interpreter(ASK_BUFFER, size + 1, 0, 0);
    move_rows((Rows){(uint8_t *)copy, (const uint8_t *)ptx, .width = size, .height = 1}, true,
              false);
    ask_interpreter(ASK_ADD_MODULE, image->program, copy, 0);
}

/* False if it has no PTX. */
static bool add_fatbin(Image *image, const Fatbin *fatbin)
{
    char *listing = dump_fatbin(image, fatbin);
    Choice choice = choose_code(listing);
    if (choice.ptx) {
        image->binary_sm = choice.binary_sm;
        image->unfit |= !choice.binary_sm && choice.ptx_sm > emulated_gpu()->sm;
        add_ptx(image, choice.ptx);
    }
    free(listing);
    return choice.ptx_sm;
}

cudaError_t image_load(Image *image)
{
    const Wrapper *wrapper = image->wrapper;
    unsigned sm = emulated_gpu()->sm;
    if (!image->program) {
        if (wrapper->magic != WRAPPER_MAGIC)
            stop_uncovered("%s has device code in a form that is not covered",
                           file_at(image->wrapper));
        image->program = ask_interpreter(ASK_ADD_MODULE, 0, 0, 0);
        if (wrapper->version == WRAPPER_LINKED)
            for (const Fatbin *const *fatbin = wrapper->linked; *fatbin; fatbin++)
                add_fatbin(image, *fatbin);
        else
            add_fatbin(image, wrapper->fatbin);
        ask_interpreter(ASK_INITIALIZE, image->program, 0, 0);
        if (image->unfit) {
            report(
                "%s has no code that sm_%u can run; build it with -arch=sm_%u, or name another GPU "
                "in CTK_SYSROOT_EMULATED_GPU",
                file_at(image->wrapper), sm, sm);
            forbid_success();
        }
    }
    return image->unfit ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

cudaError_t image_load_code(Image *image)
{
    const char *code = image->wrapper;
    uint32_t magic = 0;
    memcpy(&magic, code, strnlen(code, sizeof magic));
    if (magic == WRAPPER_MAGIC)
        return image_load(image);
    const char *target = magic == FATBIN_MAGIC ? NULL : strstr(code, ".target");
    if (!target && magic != FATBIN_MAGIC && strncmp(code, "\177ELF", 4) != 0)
        return cudaErrorInvalidKernelImage;
    if (target && strtoul(target + strcspn(target, "0123456789"), NULL, 10) > emulated_gpu()->sm)
        return cudaErrorInvalidPtx;
    image->program = ask_interpreter(ASK_ADD_MODULE, 0, 0, 0);
    if (target)
        add_ptx(image, code);
    else if (magic != FATBIN_MAGIC || !add_fatbin(image, image->wrapper))
        stop_uncovered("the program loads a module that has no PTX, and machine code cannot be "
                       "emulated; load the output of nvrtcGetPTX or `nvcc -ptx`");
    ask_interpreter(ASK_INITIALIZE, image->program, 0, 0);
    return image->unfit ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

Description *image_find(const Image *image, const char *name)
{
    snprintf(interpreter_window(), WINDOW_BYTES, "%s", name);
    uint64_t size = ask_interpreter(ASK_DESCRIPTION, image->program, 0, 0);
    Description *symbol = size ? memcpy(allocate(size), interpreter_window(), size) : NULL;
    if (symbol)
        symbol->parameters = (Piece *)(symbol + 1);
    return symbol;
}

Description *image_symbol(const Image *image, const char *name)
{
    Description *symbol = image_find(image, name);
    unsigned sm = emulated_gpu()->sm;
    if (!symbol)
        stop_uncovered("%s has no PTX for %s, and machine code cannot be emulated; build it with "
                       "-arch=sm_%u or add -gencode arch=compute_%u,code=compute_%u (in CMake, "
                       "CUDA_ARCHITECTURES %u without -real), and without -dlto",
                       file_at(image->wrapper), name, sm, sm, sm, sm);
    return symbol;
}
