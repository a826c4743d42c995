/* A program of the build: prints the man page, or the completion script of bash or zsh. */
#include "cli/help.h"
#include "cli/options.h"

#include <string.h>

typedef struct {
    const char *from, *to;
} Escape;

static const Escape ROFF[] = {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", "\n\\&"}, {NULL, NULL}};
static const Escape ZSH[] = {{"[", "\\["}, {"]", "\\]"}, {":", "\\:"}, {"'", "'\\''"}, {NULL, NULL}};

static void print_escaped(const char *before, const char *text, const Escape *escapes, const char *after) {
    g_autoptr(GString) escaped = g_string_new(text);
    for (; escapes->from; escapes++) g_string_replace(escaped, escapes->from, escapes->to, 0);
    printf("%s%s%s", before, escaped->str, after);
}

static void write_man_command(const GcsCommand *command) {
    printf(".SS %s\n.B gcsift %s\n", command->name, command->name);
    print_escaped("\\&", command->usage, ROFF, "\n.PP\n");
    printf("%c", g_ascii_toupper(command->summary[0]));
    print_escaped("", command->summary + 1, ROFF, ".\n");
    if (command->description) print_escaped("\\&", command->description, ROFF, "\n");
    g_autoptr(GArray) options = gcs_options_of(command);
    for (const GOptionEntry *option = (void *)options->data; option->long_name; option++) {
        g_autofree char *synopsis = gcs_help_dup_synopsis(option), *purpose = gcs_help_dup_purpose(command, option);
        print_escaped(".TP\n\\fB", synopsis, ROFF, "\\fR\n");
        print_escaped("\\&", purpose, ROFF, "\n");
    }
    print_escaped(".PP\n.EX\n\\&", command->examples, ROFF, "\n.EE\n");
}

static void write_man(void) {
    printf(".TH GCSIFT 1 \"\" \"gcsift %s\"\n.nh\n.ad l\n.SH NAME\ngcsift \\- %s\n", PACKAGE_VERSION, GCS_HELP_PURPOSE);
    puts(".SH SYNOPSIS\n.B gcsift\n.I COMMAND\n.RI [ OPTION ...]\n.IR INPUT ...");
    print_escaped(".SH DESCRIPTION\n", GCS_HELP_INPUTS, ROFF, "\n");
    puts("Results go to standard output; messages and progress go to standard error.\n.SH COMMANDS");
    for (const GcsCommand *const *command = gcs_commands; *command; command++) write_man_command(*command);
    print_escaped(".SH EXIT STATUS\n", GCS_HELP_EXIT_STATUS, ROFF, "\n");
    puts(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n"
         ".TP\n.B TMPDIR\nThe folder for scratch files.\n"
         ".SH SEE ALSO\n.BR java (1),\n.BR jcmd (1),\n.BR sqlite3 (1)");
}

/* The values of an option between blanks, or NULL when they are no fixed set. */
static char *dup_choices(const GcsCommand *command, const GOptionEntry *option) {
    g_auto(GStrv) formats = gcs_formats_of(command);
    if (g_str_equal(option->long_name, "format")) return g_strjoinv(" ", formats);
    const char *value = option->arg_description;
    return value && strchr(value, '|') ? g_strdelimit(g_strdup(value), "|", ' ') : NULL;
}

static void write_bash(void) {
    puts("# Completion of gcsift for bash.\n_gcsift() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=''\n"
         "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    case $COMP_CWORD:${COMP_WORDS[1]}:$before:$word in");
    printf("    1:*) choices='--help --version");
    for (const GcsCommand *const *command = gcs_commands; *command; command++) printf(" %s", (*command)->name);
    puts("' ;;");
    for (const GcsCommand *const *command = gcs_commands; *command; command++) {
        g_autoptr(GArray) options = gcs_options_of(*command);
        g_autoptr(GString) names = g_string_new("--help");
        for (const GOptionEntry *option = (void *)options->data; option->long_name; option++) {
            g_autofree char *choices = dup_choices(*command, option);
            if (choices) printf("    *:%s:--%s:*) choices='%s' ;;\n", (*command)->name, option->long_name, choices);
            g_string_append_printf(names, " --%s", option->long_name);
        }
        printf("    *:%s:*:-*) choices='%s' ;;\n", (*command)->name, names->str);
    }
    puts("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\n"
         "complete -o default -F _gcsift gcsift");
}

static void write_zsh_option(const GcsCommand *command, const GOptionEntry *option) {
    g_autofree char *purpose = gcs_help_dup_purpose(command, option), *choices = dup_choices(command, option);
    printf("        '*--%s%s", option->long_name, option->arg_description ? "=" : "");
    print_escaped("[", purpose, ZSH, "]");
    if (option->arg_description) print_escaped(":", option->arg_description, ZSH, ":");
    if (option->arg_description) printf(choices ? "(%s)" : "%s", choices ? choices : "_files");
    puts("' \\");
}

static void write_zsh(void) {
    puts("#compdef gcsift\nif (( CURRENT == 2 )); then\n    local -a commands=(");
    for (const GcsCommand *const *command = gcs_commands; *command; command++) {
        printf("        '%s:", (*command)->name);
        print_escaped("", (*command)->summary, ZSH, "'\n");
    }
    puts("    )\n    _describe command commands\n    return\nfi\nshift words\n(( CURRENT-- ))\ncase $words[1] in");
    for (const GcsCommand *const *command = gcs_commands; *command; command++) {
        printf("%s)\n    _arguments \\\n", (*command)->name);
        g_autoptr(GArray) options = gcs_options_of(*command);
        for (const GOptionEntry *option = (void *)options->data; option->long_name; option++)
            write_zsh_option(*command, option);
        puts("        '--help[show options and examples]' '*:input:_files' ;;");
    }
    puts("esac");
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*write)(void);
    } outputs[] = {{"man", write_man}, {"bash", write_bash}, {"zsh", write_zsh}};
    for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(outputs); i++) {
        if (!g_str_equal(argv[1], outputs[i].name)) continue;
        outputs[i].write();
        return fflush(stdout) != 0;
    }
    fputs("usage: write-manual man|bash|zsh\n", stderr);
    return 2;
}
