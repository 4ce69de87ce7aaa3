/* Targets for libFuzzer. build-aux/fuzz runs them. */

#pragma once

#include "engine/fold/bkl-network.h"

/* Takes any bytes, and must neither crash, leak nor take long. */
void bkl_fuzz_graph (const guint8 *data, gsize size);

/* Runs all passes of a small network under each kind of rule. One that is large or unsupported is left alone. */
void bkl_fuzz_run (const BklNetwork *network, guint variety);
