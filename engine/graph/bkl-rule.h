/* The rules that a layer can be given, as values. engine/ops/ computes them. */

#pragma once

#include <glib.h>

typedef enum
{
  BKL_RULE_FIXED, /* the layer offers no choice */
  BKL_RULE_EPSILON,
  BKL_RULE_ZPLUS,
  BKL_RULE_ALPHABETA,
  BKL_RULE_GAMMA,
  BKL_RULE_ZBOX,
  BKL_RULE_FLAT,
  BKL_RULE_WSQUARE,
  BKL_RULE_ATTNLRP,
  BKL_RULE_VALUE,
  BKL_RULE_AUTO,
  BKL_RULE_HALF,
  BKL_RULE_LEFT,
  BKL_RULE_RIGHT,
  BKL_N_RULES
} BklRuleKind;

/* A set of rules has the bit 1 << kind for each. */
#define BKL_RULES_LINEAR (((1U << (BKL_RULE_WSQUARE + 1)) - 1) & ~(1U << BKL_RULE_FIXED))
#define BKL_RULES_ATTENTION (1U << BKL_RULE_ATTNLRP | 1U << BKL_RULE_VALUE)
#define BKL_RULES_PRODUCT (1U << BKL_RULE_AUTO | 1U << BKL_RULE_HALF | 1U << BKL_RULE_LEFT | 1U << BKL_RULE_RIGHT)

/* What moves every denominator away from zero, except under the epsilon rule. */
#define BKL_STABILISER 1e-6F

/* The parameters are ε; α and β; γ; or low and high. Only zbox can lack its own: it then takes black and white. */
typedef struct
{
  BklRuleKind kind;
  guint n_parameters;
  double parameters[2];
} BklRule;

/* The title and summary are marked for translation: pass them through _(). */
typedef struct
{
  const char *name;
  const char *title;
  const char *summary;
  BklRule defaults;
} BklRuleInfo;

const BklRuleInfo *bkl_rule_get_info (BklRuleKind kind);

gboolean bkl_rule_equal (const BklRule *a, const BklRule *b);

/* Reads "gamma" or "gamma:0.5". Fails with BKL_ERROR_USAGE. */
gboolean bkl_rule_parse (const char *text, BklRule *rule, GError **error);

/* What bkl_rule_parse() reads. The caller frees it. */
char *bkl_rule_to_string (const BklRule *rule);
