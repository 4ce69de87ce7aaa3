/* A state dict's names, as the code that trained it has left them. */

#pragma once

#include "engine/formats/bkl-safetensors.h"

/* Leaves the names as the bare network has them. It takes off what all names begin with, as Lightning's "model." does,
 * and what DataParallel and torch.compile put in, and drops what takes no part in a prediction. Fails if two weights
 * then have one name. */
gboolean bkl_state_dict_unwrap (BklSafetensors *weights, GError **error);
