/* --help, written from the command and option tables. */
#include "cli.h"

static void print_options(const ctk_command *command)
{
    CTK_SCOPED_ARENA(arena);
    ctk_options options = ctk_cli_options(&arena, command);
    CTK_EACH (entry, options) {
        const ctk_option *option = *entry;
        const char *letter = option->letter ? ctk_format(&arena, "-%c,", option->letter) : "";
        const char *spelling =
            ctk_format(&arena, "--%s %s", option->name, option->value ? option->value : "");
        ctk_print("  %-3s %-26s %s\n", letter, spelling, option->help);
    }
}

void ctk_cli_print_overview(void)
{
    ctk_print("Usage: ctk-sysroot [COMMAND] [OPTION...]\n\n"
              "Assembles a CUDA cross toolkit, with no root and no login:\n"
              "  ctk-sysroot --host x86_64 --target aarch64\n\nCommands:\n");
    for (const ctk_command *const *command = ctk_commands; *command; command++)
        ctk_print("  %-9s %s\n", (*command)->name, (*command)->summary);
    ctk_print("\nOptions of %s, the default command:\n", ctk_commands[0]->name);
    print_options(ctk_commands[0]);
    ctk_print(
        "\nWith a ctk-sysroot.json here or above, REQUEST and TREE may be left out.\n"
        "`ctk-sysroot COMMAND --help` describes a command, and --version prints the version.\n"
        "Exit status: 0 success; 1 failure; 2 usage error or an impossible request;\n"
        "3 a source cannot be reached; 4 a checksum, size or signature is wrong.\n");
}

void ctk_cli_print_help(const ctk_command *command)
{
    ctk_print("Usage: ctk-sysroot %s %s\n\n%s\n\nOptions:\n", command->name, command->usage,
              command->summary);
    print_options(command);
}
