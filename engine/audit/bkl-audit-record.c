#include "engine/audit/bkl-audit-record.h"

#include <glib/gi18n.h>
#include <math.h>

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static void
clear_finding (gpointer data)
{
  BklAuditFinding *finding = data;

  g_bytes_unref (finding->heatmap);
  g_bytes_unref (finding->channels);
  g_clear_pointer (&finding->motifs, g_bytes_unref);
  g_clear_pointer (&finding->thumbnail, g_bytes_unref);
}

BklAuditRecord *
bkl_audit_record_new (const BklDataFile *file)
{
  BklAuditRecord *record = g_new0 (BklAuditRecord, 1);

  record->file = file;
  record->findings = g_array_new (FALSE, FALSE, sizeof (BklAuditFinding));
  g_array_set_clear_func (record->findings, clear_finding);
  return record;
}

void
bkl_audit_record_free (BklAuditRecord *record)
{
  g_free (record->version);
  g_free (record->checksum);
  g_free (record->problem);
  g_free (record->warning);
  g_clear_pointer (&record->thumbnail, g_bytes_unref);
  g_array_unref (record->findings);
  g_clear_pointer (&record->input, bkl_input_unref);
  g_free (record->mask);
  g_free (record);
}

void
bkl_audit_sum_up_warnings (GPtrArray *notices, guint count, const char *first)
{
  bkl_notices_add (notices, BKL_NOTICE_DATA_SET,
                   ngettext ("%u picture has a warning: %s",
                             "%u pictures have warnings, which report.csv lists. The first: %s", count),
                   count, first);
}

GBytes *
bkl_audit_pack (const float *values, gsize n)
{
  gsize size = sizeof (float) + n * sizeof (gint16);
  float *unit = g_malloc0 (size), peak = 0;
  gint16 *counts = (gint16 *) (unit + 1);

  for (gsize i = 0; i < n; i++)
    peak = fmaxf (peak, fabsf (values[i]));
  *unit = peak / G_MAXINT16;
  for (gsize i = 0; peak > 0 && i < n; i++)
    counts[i] = (gint16) lrintf (values[i] / peak * G_MAXINT16);
  return g_bytes_new_take (unit, size);
}

gboolean
bkl_audit_unpack (const void *bytes, gsize size, float *values, gsize n)
{
  float unit;

  if (size != sizeof unit + n * sizeof (gint16))
    return FALSE;
  memcpy (&unit, bytes, sizeof unit);
  for (gsize i = 0; i < n; i++)
    {
      gint16 count;

      memcpy (&count, (const char *) bytes + sizeof unit + i * sizeof count, sizeof count);
      values[i] = unit * (float) count;
    }
  return isfinite (unit * G_MAXINT16);
}
