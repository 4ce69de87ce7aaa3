/* The chosen layer: its rule, type, shape and account. For the input, the account of the whole model. */

#pragma once

#include "ui/bkl-pane.h"

#define BKL_TYPE_LAYER_PANE (bkl_layer_pane_get_type ())
G_DECLARE_FINAL_TYPE (BklLayerPane, bkl_layer_pane, BKL, LAYER_PANE, BklPane)
