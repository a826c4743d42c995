/* Follows concurrent cycles through their phases. */
#pragma once

#include "parsers/gclog/assembly.h"

/* The open cycle of this line's id; a new one if there is none. */
GcsCycleDraft *gcs_cycle_in_view(GcsAssembly *assembly);
/* Begins a cycle now, whatever came before. */
GcsCycleDraft *gcs_cycle_begin(GcsAssembly *assembly);
/* Ends it now. With a NaN duration it lasted from its beginning. */
void gcs_cycle_end(GcsAssembly *assembly, GcsCycleDraft *draft, double duration_ms);
void gcs_cycle_abort(GcsAssembly *assembly);

void gcs_cycles_note_pause(GcsAssembly *assembly, GcsPause *pause);
/* Emits a concurrent phase that ended now. `heap` is what Shenandoah says it left. */
void gcs_cycles_note_phase(GcsAssembly *assembly, const char *name, size_t length, double duration_ms,
                           GcsOccupancy heap);
/* Emits the cycles that are over. */
void gcs_cycles_release(GcsAssembly *assembly);
