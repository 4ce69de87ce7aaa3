/* One of an audit's pictures beside its heatmap, over two lines of text. The images are read off the main thread. */

#pragma once

#include <gtk/gtk.h>

#include "engine/audit/bkl-audit.h"
#include "ui/draw/bkl-paint.h"

#define BKL_TYPE_AUDIT_TILE (bkl_audit_tile_get_type ())
G_DECLARE_FINAL_TYPE (BklAuditTile, bkl_audit_tile, BKL, AUDIT_TILE, GtkWidget)

/* With a concept, it shows where that is in the place of the heatmap. */
void bkl_audit_tile_show_entry (BklAuditTile *self, BklAudit *audit, const BklAuditEntry *entry,
                                const BklConcept *sought);

/* The most typical picture and the mean heatmap of a group, or of a whole class. NULL stands for all pictures. */
void bkl_audit_tile_show_group (BklAuditTile *self, BklAudit *audit, const BklAuditGroup *group);

void bkl_audit_tile_clear (BklAuditTile *self);

/* FALSE while the images are awaited, and if they could not be read. */
gboolean bkl_audit_tile_has_images (BklAuditTile *self);

/* Any thread may paint. `crop` is in shares of the picture, or NULL for all of it. */
gboolean bkl_audit_paint_thumbnail (const BklAuditEntry *entry, const BklBounds *crop, cairo_t *cr, const BklRect *area,
                                    GError **error);
