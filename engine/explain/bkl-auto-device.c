#include "engine/explain/bkl-auto-device.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/program/bkl-program.h"
#include "engine/program/bkl-record.h"

#define SIDE 6
#define CHANNELS 4
#define TOLERANCE 1e-4

static BklView
record_waves (BklRecorder *recorder, const BklShape *shape)
{
  g_autoptr (BklArray) array = bkl_array_new (BKL_TYPE_FLOAT, shape);

  for (gint64 i = 0; i < array->count; i++)
    array->floats[i] = sinf ((float) (i * i + array->count));
  return bkl_recorder_constant (recorder, array);
}

/* It goes through every kernel. */
static BklView
record_network (BklRecorder *recorder)
{
  const BklWindow window = { .size = { 3, 3 },
                             .stride = { 1, 1 },
                             .dilation = { 1, 1 },
                             .pad = { 1, 1 },
                             .in = { SIDE, SIDE },
                             .out = { SIDE, SIDE },
                             .in_channels = CHANNELS,
                             .out_channels = CHANNELS,
                             .groups = 1 };
  BklView x = record_waves (recorder, &(BklShape){ 4, { 1, CHANNELS, SIDE, SIDE } });
  BklView w = record_waves (recorder, &(BklShape){ 4, { CHANNELS, CHANNELS, 3, 3 } });
  BklView choice = bkl_record_window (recorder, BKL_KERNEL_POOL_CHOICE, &window, &x, 1);

  x = BKL_MAP (recorder, POSITIVE, bkl_record_window (recorder, BKL_KERNEL_CONV, &window, (BklView[]){ x, w }, 2));
  x = bkl_record_window (recorder, BKL_KERNEL_POOL_MAX, &window, &x, 1);
  x = bkl_record_window (recorder, BKL_KERNEL_POOL_SUM, &window, &x, 1);
  x = bkl_record_matmul (recorder, x, record_waves (recorder, &(BklShape){ 2, { SIDE, SIDE } }));
  x = bkl_record_window (recorder, BKL_KERNEL_UNPOOL, &window, (BklView[]){ x, choice }, 2);
  x = bkl_record_window (recorder, BKL_KERNEL_CONV_TRANSPOSED, &window, (BklView[]){ x, w }, 2);
  return bkl_record_dense (recorder, BKL_SUM (recorder, 1 << 2, ABSOLUTE, x));
}

static gboolean
run_network (BklDevice *device, float *result, GError **error)
{
  g_autoptr (BklRecorder) recorder = bkl_recorder_new (device);
  BklView map = record_network (recorder);
  g_autoptr (BklProgram) program = bkl_program_new (recorder, &map, 1, BKL_RUN_ONCE, error);

  return program != NULL && bkl_program_read (program, map, result, NULL, error);
}

gboolean
bkl_auto_device_compare (BklDevice *device, BklDevice *reference, GError **error)
{
  float result[SIDE * SIDE], expected[SIDE * SIDE];
  double apart = 0, size = 0;

  if (!run_network (device, result, error) || !run_network (reference, expected, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (result); i++)
    {
      apart = hypot (apart, result[i] - expected[i]);
      size = hypot (size, expected[i]);
    }
  return apart < TOLERANCE * size
         || BKL_FAIL (error, DEVICE, _ ("On a test network, %s disagrees with the CPU."),
                      bkl_device_get_description (device));
}

BklDevice *
bkl_auto_device_open (const char *name, guint threads, char **why_not_gpu, GError **error)
{
  g_autoptr (BklDevice) cpu = NULL;
  g_autoptr (BklDevice) gpu = NULL;
  g_autoptr (GError) reason = NULL;

  if (!g_str_equal (name, "auto"))
    return bkl_device_open (name, threads, error);
  cpu = bkl_device_open ("cpu", threads, error);
  if (cpu == NULL)
    return NULL;
  gpu = bkl_device_open ("cuda", threads, &reason);
  if (gpu != NULL && bkl_auto_device_compare (gpu, cpu, &reason))
    return g_steal_pointer (&gpu);
  *why_not_gpu = g_strdup (reason->message);
  return g_steal_pointer (&cpu);
}
