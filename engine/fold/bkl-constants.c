#include "engine/fold/bkl-constants.h"

#include "engine/fold/bkl-evaluator.h"

/* The most bytes of a constant that is computed: twice those of VGG's largest matrix. */
#define LARGEST_CONSTANT ((gint64) 1 << 30)

BklArray *
bkl_evaluator_allocate (BklType type, const BklShape *shape, GError **error)
{
  g_autofree char *text = NULL;

  if (bkl_shape_is_valid (shape) && bkl_shape_count (shape) * (gint64) bkl_type_held_size (type) <= LARGEST_CONSTANT)
    return bkl_array_new (type, shape);
  text = bkl_shape_to_string (shape);
  g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL, _ ("It would make a constant of the shape %s, which is too large."),
               text);
  return NULL;
}

BklView
bkl_evaluator_view (const BklArray *array)
{
  return bkl_view_new (1, &array->shape);
}

void
bkl_evaluator_copy (BklArray *to, BklView to_view, const BklArray *from, BklView from_view)
{
  gint64 index[BKL_VIEW_RANK] = { 0 };

  for (gint64 left = bkl_view_count (to_view); left > 0; left--)
    {
      bkl_evaluator_copy_element (to, to_view.offset, from, from_view.offset);
      for (guint axis = to_view.rank; axis-- > 0;)
        {
          gint64 move = ++index[axis] < to_view.dims[axis] ? 1 : 1 - to_view.dims[axis];

          to_view.offset += move * to_view.strides[axis];
          from_view.offset += move * from_view.strides[axis];
          if (move == 1)
            break;
          index[axis] = 0;
        }
    }
}

BklArray *
bkl_evaluator_gather (const BklArray *array, BklView view, GError **error)
{
  BklShape shape = bkl_view_shape (view);
  BklArray *result = bkl_evaluator_allocate (array->type, &shape, error);

  if (result != NULL)
    bkl_evaluator_copy (result, bkl_evaluator_view (result), array, view);
  return result;
}

static const BklEvaluatorFamily *const families[] = { &bkl_layout_evaluators, &bkl_math_evaluators,
                                                      &bkl_index_evaluators };

static const BklEvaluator *
find_evaluator (const char *type)
{
  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    for (guint k = 0; k < families[i]->n_evaluators; k++)
      if (g_str_equal (families[i]->evaluators[k].type, type))
        return &families[i]->evaluators[k];
  return NULL;
}

GPtrArray *
bkl_constants_list (void)
{
  GPtrArray *types = g_ptr_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    for (guint k = 0; k < families[i]->n_evaluators; k++)
      g_ptr_array_add (types, (gpointer) families[i]->evaluators[k].type);
  return types;
}

gboolean
bkl_constants_know (const char *type)
{
  return find_evaluator (type) != NULL;
}

gboolean
bkl_constants_suffice (const BklNode *node)
{
  guint n_read = bkl_node_is (node, "CastLike") ? 1 : node->inputs->len;

  if (bkl_node_is (node, "Shape") || bkl_node_is (node, "Size"))
    return TRUE;
  for (guint i = 0; i < n_read; i++)
    if (bkl_node_is_live (node, i))
      return FALSE;
  return TRUE;
}

static double
count_elements (const BklNode *node, guint index)
{
  return bkl_node_constant (node, index) != NULL ? (double) bkl_node_constant (node, index)->count : 0;
}

double
bkl_constants_estimate_work (const BklNode *node)
{
  const double terms_per_read = 64; /* of a product on the device */
  const BklArray *x = bkl_node_constant (node, 0), *window = bkl_node_get_array (node, "kernel_shape");
  double work = 0, reach = (double) bkl_node_get_int (node, "size", 1);

  if (x == NULL || bkl_node_is (node, "Shape") || bkl_node_is (node, "Size") || bkl_node_is (node, "Slice"))
    return 0;
  if (bkl_node_has_flags (node, BKL_OP_LINEAR) && x->shape.rank >= 2)
    {
      guint shared =
          bkl_node_has_flags (node, BKL_OP_CONV) ? 1 : x->shape.rank - 1 - (bkl_node_get_int (node, "transA", 0) != 0);

      return (double) x->count * count_elements (node, 1) / (double) MAX (x->shape.dims[shared], 1) / terms_per_read;
    }
  for (gint64 i = 0; window != NULL && i < window->count; i++)
    reach *= bkl_array_get (window, i);
  for (guint i = bkl_node_is (node, "Gather"); i < node->inputs->len; i++)
    work += count_elements (node, i);
  return work * (reach > 1 ? reach : 1);
}

/* Operators that only reshape or select need no second definition here. */
static gboolean
evaluate_view (BklNode *node, GError **error)
{
  BklArray *input = bkl_node_constant (node, 0);

  if (!bkl_op_infer (node, error))
    return FALSE;
  for (guint i = 0; i < node->outputs->len; i++)
    {
      BklTensor *output = bkl_node_output (node, i);
      BklArray *value;

      if (output == NULL || !output->has_shape)
        continue;
      if (node->op->look != NULL)
        value = bkl_evaluator_gather (input, node->op->look (node, i, bkl_evaluator_view (input)), error);
      else
        value = node->op->flags & BKL_OP_IDENTITY ? bkl_array_ref (input) : bkl_array_copy (input, &output->shape);
      if (value == NULL)
        return FALSE;
      bkl_tensor_set_value (output, value);
    }
  return TRUE;
}

gboolean
bkl_constants_evaluate (BklNode *node, GError **error)
{
  static const BklEvaluator by_operator = { NULL, 1, bkl_evaluator_run_operator };
  const BklEvaluator *evaluator = find_evaluator (node->type);
  BklArray *value;

  if (evaluator == NULL && node->op != NULL
      && (node->op->look != NULL || (node->op->flags & (BKL_OP_IDENTITY | BKL_OP_RESHAPES))))
    return evaluate_view (node, error);
  if (evaluator == NULL && node->op != NULL)
    evaluator = &by_operator;
  if (evaluator == NULL)
    return BKL_FAIL (error, UNSUPPORTED, _ ("This operator is not supported on constants."));
  if (!bkl_infer_has_inputs (node, evaluator->n_inputs, error) || (value = evaluator->evaluate (node, error)) == NULL)
    return FALSE;
  bkl_tensor_set_value (bkl_node_output (node, 0), value);
  return TRUE;
}
