/* Help, written from the commands' descriptors. */
#pragma once

#include "cli/command.h"

/* Of one command, or with NULL of the program. */
GcsDocument *gcs_help_new(const GcsCommand *command);

/* "-n, --top N", and what the option does. */
char *gcs_help_dup_synopsis(const GOptionEntry *option);
char *gcs_help_dup_purpose(const GcsCommand *command, const GOptionEntry *option);

extern const char GCS_HELP_PURPOSE[], GCS_HELP_INPUTS[], GCS_HELP_EXIT_STATUS[];
