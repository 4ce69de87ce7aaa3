#include "engine/cpu/bkl-cpu-panels.h"
#include "engine/cpu/bkl-cpu-pool.h"
#include "engine/cpu/bkl-cpu-route.h"

enum
{
  INPUT,
  WEIGHTS,
  OUTPUT,
  BIAS,
};

typedef struct
{
  BklCpuTask task;
  BklCpuPrimitive primitive;
  BklCpuTask *panels;   /* in the place of the primitive */
  gsize columns_offset; /* in the scratch memory */
  BklWindow window;
  const float *in, *weights, *bias;
  float *out;
} Conv;

static dnnl_status_t
run_into (const Conv *conv, const BklCpu *cpu, float *out)
{
  const float *operands[] = { [INPUT] = conv->in, [WEIGHTS] = conv->weights, [OUTPUT] = out, [BIAS] = conv->bias };

  if (conv->panels == NULL)
    return bkl_cpu_primitive_run (&conv->primitive, cpu, operands);
  bkl_cpu_panels_run_into (conv->panels, cpu, out);
  return dnnl_success;
}

static dnnl_status_t
conv_run (const BklCpuTask *task, const BklCpu *cpu)
{
  const Conv *conv = (const Conv *) task;

  return run_into (conv, cpu, conv->out);
}

static dnnl_status_t
conv_run_through_columns (const BklCpuTask *task, const BklCpu *cpu)
{
  const Conv *conv = (const Conv *) task;
  float *columns = (float *) (cpu->scratch + conv->columns_offset);
  dnnl_status_t status = run_into (conv, cpu, columns);

  if (status == dnnl_success)
    bkl_cpu_fold_columns (&conv->window, columns, conv->out);
  return status;
}

static void
conv_clear (BklCpuTask *task)
{
  Conv *conv = (Conv *) task;

  g_clear_pointer (&conv->panels, bkl_cpu_task_free);
  bkl_cpu_primitive_clear (&conv->primitive);
}

static dnnl_status_t
create_primitive (Conv *conv, const BklCpu *cpu, const BklCpuRoute *route)
{
  gboolean backward = route->kind == BKL_ROUTE_BACKWARD;
  const int roles[] = {
    [INPUT] = backward ? DNNL_ARG_DIFF_DST : DNNL_ARG_SRC,
    [WEIGHTS] = DNNL_ARG_WEIGHTS,
    [OUTPUT] = backward ? DNNL_ARG_DIFF_SRC : DNNL_ARG_DST,
    [BIAS] = DNNL_ARG_BIAS,
  };
  g_autoptr (BklDnnlDescription) description = NULL;
  dnnl_status_t status = bkl_cpu_route_describe (route, cpu, conv->bias != NULL, &description);

  if (status != dnnl_success)
    return status;
  return bkl_cpu_primitive_init (&conv->primitive, cpu, description, roles, conv->bias != NULL ? 4 : 3);
}

BklCpuTask *
bkl_cpu_conv_new (BklCpu *cpu, const BklStep *step, GError **error)
{
  gboolean transposed = step->kernel == BKL_KERNEL_CONV_TRANSPOSED;
  const BklCpuRoute *route = bkl_cpu_route_find (cpu, &step->window, transposed, error);
  const float *in = bkl_view_data (&step->in[0]), *weights = bkl_view_data (&step->in[1]);
  const float *bias = step->n_inputs > 2 ? bkl_view_data (&step->in[2]) : NULL;
  Conv *conv;

  if (route == NULL)
    return NULL;
  if (route->through_panels && route->kind != BKL_ROUTE_COLUMNS)
    return bkl_cpu_panels_conv_new (cpu, &step->window, transposed, in, weights, bias, bkl_view_data (&step->out));

  conv = g_new (Conv, 1);
  *conv = (Conv){
    .task = { .run = conv_run, .clear = conv_clear, .threads = route->threads },
    .window = step->window,
    .in = in,
    .weights = weights,
    .bias = bias,
    .out = bkl_view_data (&step->out),
  };
  if (route->through_panels)
    {
      conv->panels = bkl_cpu_panels_conv_new (cpu, &route->window, FALSE, in, weights, NULL, NULL);
      conv->task.threads = conv->panels->threads;
    }
  else if (!bkl_cpu_check (create_primitive (conv, cpu, route), error))
    {
      bkl_cpu_task_free (&conv->task);
      return NULL;
    }
  conv->task.scratch_size = conv->columns_offset =
      conv->panels != NULL ? conv->panels->scratch_size : conv->primitive.scratch_size;
  if (route->kind == BKL_ROUTE_COLUMNS)
    {
      const BklWindow *seen = &route->window;

      conv->task.run = conv_run_through_columns;
      conv->task.scratch_size += seen->maps * bkl_window_y_length (seen) * sizeof (float);
    }
  return &conv->task;
}
