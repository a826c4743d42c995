/* The command line after the command's name. */
#pragma once

#include "cli/command.h"
#include "cli/render/render.h"

/* GOptionEntry: the command's own options, then the shared ones that it takes. */
GArray *gcs_options_of(const GcsCommand *command);
/* The names that its --format takes. */
GStrv gcs_formats_of(const GcsCommand *command);

/* `words` leaves out the program and the command. Clear `call` whatever the result. */
const GcsFormat *gcs_invocation_parse(GcsInvocation *call, const GcsCommand *command, char *const *words,
                                      GError **error);
void gcs_invocation_clear(GcsInvocation *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcsInvocation, gcs_invocation_clear)
