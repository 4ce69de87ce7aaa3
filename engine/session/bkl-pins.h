/* The questions that are pinned for comparison, as a session's view holds them. docs/questions.md gives the format. */

#pragma once

#include "engine/session/bkl-session.h"
#include "engine/study/bkl-comparison.h"

/* The member of a view's "panes" that holds them. */
#define BKL_PINS_NAME "comparison"
#define BKL_MOST_PINS (BKL_MOST_SIDES - 1)

/* A pin is the text of a session with one picture, whose paths start from the root. Equal questions have equal pins. */
typedef struct
{
  guint n_pins;
  char *pins[BKL_MOST_PINS + 1]; /* up to a NULL */
  gboolean as_differences;
} BklPins;

/* `checksum` is the picture's. The caller frees the pin. */
char *bkl_pin_new (const BklQuestion *question, const char *checksum);

/* The same question about the same class, put to the model that bkl_model_open() opens for `name`. That model is given
 * the user's own settings. */
char *bkl_pin_new_for_model (const BklExplanation *explanation, const char *name, GError **error);

/* The pin's question. It opens the model, unless that is the one of `like` with the same settings, and fails if a file
 * is missing or has changed. Any thread may call it. */
BklQuestion *bkl_pin_restore (const char *pin, const BklQuestion *like, GError **error);

/* `node` may be NULL, or come from any file. */
BklPins bkl_pins_from_json (JsonNode *node);

/* NULL if there are none. */
JsonNode *bkl_pins_to_json (const BklPins *pins);

void bkl_pins_remove (BklPins *pins, guint index);
void bkl_pins_clear (BklPins *pins);

/* In a session's view. The first may give NULL. The second takes the node, and does nothing for NULL. */
JsonNode *bkl_pins_find (JsonObject *view);
void bkl_pins_store (JsonObject *view, JsonNode *node);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklPins, bkl_pins_clear)
