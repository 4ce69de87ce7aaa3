#include "engine/explain/bkl-choice.h"

#include <fnmatch.h>

#include "engine/ops/bkl-op.h"

#define NAME_PREFIX "name:"
#define BLOCK_PREFIX "block:"

static gboolean
is_conv (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_CONV);
}

static gboolean
is_dense (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_DENSE);
}

static gboolean
is_attention (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_ATTENTION);
}

static gboolean
is_product (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_PRODUCT);
}

static gboolean
is_projection (const BklNode *node)
{
  return node->is_projection;
}

static gboolean
is_first (const BklNode *node)
{
  return node->is_first;
}

static gboolean
is_last (const BklNode *node)
{
  return node->is_last;
}

typedef struct
{
  const char *word;
  guint narrowness;
  gboolean (*selects) (const BklNode *node);
} Keyword;

static const Keyword *
find_keyword (const char *selector)
{
  static const Keyword keywords[] = {
    { "conv", 0, is_conv },       { "dense", 0, is_dense },           { "attention", 0, is_attention },
    { "product", 0, is_product }, { "projection", 1, is_projection }, { "first", 1, is_first },
    { "last", 1, is_last },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (g_str_equal (keywords[i].word, selector))
      return &keywords[i];
  return NULL;
}

guint
bkl_choice_get_narrowness (const char *selector)
{
  const Keyword *keyword = find_keyword (selector);

  if (g_str_has_prefix (selector, BLOCK_PREFIX))
    return strlen (selector);
  return keyword != NULL ? keyword->narrowness : G_MAXUINT;
}

char *
bkl_choice_dup_module (const BklNode *node)
{
  if (node->path != NULL || node->name[0] == '/' || strchr (node->name, '/') == NULL)
    return g_strdup (node->path);
  return g_strdelimit (g_strdup (node->name), "/", '.');
}

char *
bkl_choice_select_block (const char *module)
{
  return g_strconcat (BLOCK_PREFIX, module, NULL);
}

gboolean
bkl_choice_block_holds (const char *selector, const char *module)
{
  const char *block = g_str_has_prefix (selector, BLOCK_PREFIX) ? selector + strlen (BLOCK_PREFIX) : NULL;

  return block != NULL && module != NULL && g_str_has_prefix (module, block)
         && strchr (".", module[strlen (block)]) != NULL;
}

char *
bkl_choice_parse_line (const char *line, BklRule *rule, GError **error)
{
  const char *equals = strrchr (line, '='); /* A name may hold one; a rule never does. */

  if (equals == NULL || equals == line)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_USAGE,
                   _ ("“%s” is not of the form SELECTOR=RULE, as conv=gamma:0.25 is."), line);
      return NULL;
    }
  return bkl_rule_parse (equals + 1, rule, error) ? g_strstrip (g_strndup (line, equals - line)) : NULL;
}

char *
bkl_choice_select_name (const char *name)
{
  GString *selector = g_string_new (NAME_PREFIX);

  for (const char *c = name; *c != '\0'; c++)
    if (g_ascii_isspace (*c))
      g_string_append_printf (selector, "[%c]", *c);
    else
      g_string_append_printf (selector, "%s%c", strchr ("*?[\\", *c) != NULL ? "\\" : "", *c);
  return g_string_free (selector, FALSE);
}

static gboolean
names (const char *selector, const BklNode *node)
{
  const char *glob = g_str_has_prefix (selector, NAME_PREFIX) ? selector + strlen (NAME_PREFIX) : selector;
  g_autofree char *module = g_str_has_prefix (selector, BLOCK_PREFIX) ? bkl_choice_dup_module (node) : NULL;

  for (guint i = 0; node->parts != NULL && i < node->parts->len; i++)
    if (((const BklNode *) node->parts->pdata[i])->op->rules != 0 && names (selector, node->parts->pdata[i]))
      return TRUE;
  return bkl_choice_block_holds (selector, module) || g_str_equal (glob, node->name)
         || fnmatch (glob, node->name, 0) == 0 || (node->path != NULL && fnmatch (glob, node->path, 0) == 0);
}

/* A node that the selector matches, if any does. Names are also looked for among the nodes that folding took out. */
static const BklNode *
find_match (const BklNetwork *network, const char *selector)
{
  const Keyword *keyword = find_keyword (selector);
  const GPtrArray *nodes = keyword != NULL ? network->graph->nodes : network->file->nodes;

  for (guint i = 0; i < nodes->len; i++)
    if (keyword != NULL ? keyword->selects (nodes->pdata[i]) : names (selector, nodes->pdata[i]))
      return nodes->pdata[i];
  return NULL;
}

static gboolean
apply_line (const BklNetwork *network, const char *line, gboolean must_apply, BklRule *rules, GError **error)
{
  BklRule rule;
  g_autofree char *selector = bkl_choice_parse_line (line, &rule, error);
  const Keyword *keyword = selector != NULL ? find_keyword (selector) : NULL;
  const BklNode *match;
  gboolean applies = FALSE;

  if (selector == NULL)
    return FALSE;
  for (guint i = 0; i < network->graph->nodes->len; i++)
    {
      const BklNode *node = network->graph->nodes->pdata[i];

      if (node->op != NULL && (node->op->rules >> rule.kind & 1)
          && (keyword != NULL ? keyword->selects (node) : names (selector, node)))
        {
          rules[i + 1] = rule;
          applies = TRUE;
        }
    }
  if (applies || !must_apply)
    return TRUE;
  match = find_match (network, selector);
  if (match == NULL)
    return BKL_FAIL (error, QUESTION, _ ("No layer matches “%s”. “backlit-cli info” lists the layers."), selector);
  return BKL_FAIL (error, QUESTION,
                   _ ("No layer that “%s” matches takes the rule %s. The first is “%s”, of the type %s."), selector,
                   bkl_rule_get_info (rule.kind)->name, match->name, match->type);
}

/* Without bounds of its own, zbox needs an input whose bounds follow from black and white. */
static gboolean
check_bounds (const BklNode *node, const BklRule *rule, GError **error)
{
  const BklNode *before = rule->kind == BKL_RULE_ZBOX ? bkl_node_input (node, 0)->producer : NULL;

  if (before != NULL && !before->carries_bounds && rule->n_parameters == 0)
    return BKL_FAIL (error, QUESTION,
                     _ ("The layer “%s” does not read the picture, so zbox needs its input’s bounds, as in zbox:0,6."),
                     node->name);
  return TRUE;
}

BklRule *
bkl_choice_resolve (const BklNetwork *network, const BklPreset *preset, const GPtrArray *lines, GError **error)
{
  g_autofree BklRule *rules = g_new0 (BklRule, bkl_network_count_layers (network));

  for (guint i = 0; preset->lines[i] != NULL; i++)
    if (!apply_line (network, preset->lines[i], FALSE, rules, error))
      return NULL;
  for (guint i = 0; i < lines->len; i++)
    if (!apply_line (network, lines->pdata[i], TRUE, rules, error))
      return NULL;
  for (guint i = 0; i < network->graph->nodes->len; i++)
    if (!check_bounds (network->graph->nodes->pdata[i], &rules[i + 1], error))
      return NULL;
  return g_steal_pointer (&rules);
}
