/* What stands at the head of a store, as two JSON objects. docs/audits.md gives the format. */

#pragma once

#include "engine/audit/bkl-motifs.h"
#include "engine/session/bkl-session.h"

typedef struct
{
  /* The settings: all that results depend on, which the shards of an audit share. */
  BklSession *session; /* without pictures */
  char *layer;
  char *explain; /* "true" or "predicted" */
  gboolean has_masks;
  guint n_shards;

  /* The facts. */
  char *title;
  char *folder; /* a URI, since JSON holds only UTF-8 */
  char *list;   /* a checksum of the pictures' names and true classes */
  gboolean has_guessed_classes;
  GStrv remarks; /* on gaps in what is true of the pictures; or NULL */
  guint shard, n_pictures, n_own_pictures, n_classes, n_channels, map_width, map_height;
  char *concept_layer; /* NULL if the store has no motifs */
  BklMotifShape motifs;
} BklAuditHeader;

/* NULL if the objects are no header of that version of the store. */
BklAuditHeader *bkl_audit_header_read (JsonNode *settings, JsonNode *facts, int version);
void bkl_audit_header_write (const BklAuditHeader *header, JsonObject *settings, JsonObject *facts);
void bkl_audit_header_free (BklAuditHeader *header);

/* The settings by the names of their options, with the model's checksum. Reports list them, and shards are compared by
 * them. */
JsonObject *bkl_audit_header_to_options (const BklAuditHeader *header);

/* Fails, naming the setting, unless the store with this title and header has those of `other`. */
gboolean bkl_audit_header_check (const BklAuditHeader *header, const char *title, const BklAuditHeader *other,
                                 GError **error);

/* Whether both have motifs of one kind, or neither has any. */
gboolean bkl_audit_header_has_like_motifs (const BklAuditHeader *header, const BklAuditHeader *other);

/* The question that repeats the explanation of a picture's class or object. `open` is as for bkl_session_restore(). */
BklQuestion *bkl_audit_header_ask (const BklAuditHeader *header, const char *picture, const BklAim *aim, BklModel *open,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklAuditHeader, bkl_audit_header_free)
