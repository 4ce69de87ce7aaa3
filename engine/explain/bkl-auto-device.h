#pragma once

#include "engine/backend/bkl-device.h"

/* Opens a device by its name, or "auto": the GPU once a tiny network on it agrees with the CPU, and else the CPU. Then
 * `why_not_gpu` gets the reason, which the caller frees. */
BklDevice *bkl_auto_device_open (const char *name, guint threads, char **why_not_gpu, GError **error);

/* Runs a tiny network forwards and backwards on both devices, and fails if they disagree. */
gboolean bkl_auto_device_compare (BklDevice *device, BklDevice *reference, GError **error);
