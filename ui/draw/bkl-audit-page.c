#include "ui/draw/bkl-audit-page.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/audit/bkl-concept-words.h"
#include "engine/base/bkl-json.h"
#include "engine/formats/bkl-thumbnail.h"
#include "ui/draw/bkl-heatmap.h"

/* Examples are most of the page's size, so only the leading groups get many. */
#define N_LEADING 40
#define MANY_EXAMPLES 8
#define FEW_EXAMPLES 2
#define MOST_SKIPPED 200
#define MOST_CLASSES 10

static const char head[] =
    "<!DOCTYPE html>\n<html><head><meta charset='utf-8'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; img-src data:; style-src "
    "'unsafe-inline'\">\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #2e3034; background: #f6f6f7; max-width: 1160px;"
    " margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "h2 { margin-top: 1.6em } h3 { margin: 0 } p { margin: .4em 0; max-width: 60em }\n"
    "section { background: white; border: 1px solid #d2d2d6; border-radius: 10px; padding: 1em; margin: 1em 0;"
    " content-visibility: auto; contain-intrinsic-size: 500px }\n"
    ".warning { background: #fdf0d5; border-radius: 6px; padding: .5em .8em }\n"
    "table + table { margin-inline-start: 3em }\n"
    ".row { display: flex; flex-wrap: wrap; gap: 10px; margin-top: .8em; align-items: flex-start }\n"
    "figure { margin: 0; width: 92px; font-size: 11px; line-height: 1.25; color: #68686e }\n"
    "figure.mean { width: 188px; font-size: 13px; margin-right: 12px } figure.class { width: 130px; font-size: 13px }\n"
    "img { display: block; width: 100%; image-rendering: pixelated; outline: 1px solid #d2d2d6; margin-bottom: 4px }\n"
    ".crop { position: relative; overflow: hidden; aspect-ratio: 1; outline: 1px solid #d2d2d6 }\n"
    ".crop span { position: absolute } .crop img { height: 100%; image-rendering: auto }\n"
    ".verdict { font-size: 18px; font-weight: 600 }\n"
    "b { color: #2e3034 } .wrong { color: #c01c28 }\n"
    ".scale { height: 8px; margin-bottom: 2px } .ends { display: flex; justify-content: space-between; font-size: 11px "
    "}\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-top: .5em }\n"
    "th, td { padding: .1em 1.4em .1em 0; text-align: start; vertical-align: top } th { font-weight: 600 }\n";

typedef struct
{
  const BklAudit *audit;
  const BklColourMap *colours;
  GString *html;
} Page;

/* All text reaches the page through here, which escapes every argument. */
static void add (Page *page, const char *format, ...) G_GNUC_PRINTF (2, 3);

static void
add (Page *page, const char *format, ...)
{
  g_autofree char *markup = NULL;
  va_list arguments;

  va_start (arguments, format);
  markup = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  g_string_append (page->html, markup);
}

/* Takes the text. */
static void
add_element (Page *page, const char *name, char *text)
{
  add (page, "<%s>%s</%s>", name, text, name);
  g_free (text);
}

static void
add_image (Page *page, GBytes *file, const char *description)
{
  g_autofree char *data = g_base64_encode (g_bytes_get_data (file, NULL), g_bytes_get_size (file));

  add (page, "<img alt='%s' src='data:%s;base64,", description, bkl_thumbnail_get_type (file));
  g_string_append (g_string_append (page->html, data), "'>");
}

static cairo_status_t
collect (void *file, const unsigned char *data, unsigned int size)
{
  g_byte_array_append (file, data, size);
  return CAIRO_STATUS_SUCCESS;
}

/* Returns the value that the ends of the colours stand for. */
static double
add_map (Page *page, const BklMap *map, const char *description)
{
  g_autoptr (BklHeatmap) heatmap = bkl_heatmap_new (map, NULL, NULL);
  g_autoptr (GBytes) file = NULL;
  GByteArray *bytes;

  if (heatmap->cells == NULL)
    {
      add (page, "<p>%s</p>", _ ("Every value is zero"));
      return 0;
    }
  bytes = g_byte_array_new ();
  cairo_surface_write_to_png_stream (heatmap->cells, collect, bytes);
  file = g_byte_array_free_to_bytes (bytes);
  add_image (page, file, description);
  return heatmap->range.limit;
}

static double
add_heatmap (Page *page, float *values)
{
  const BklAuditHeader *header = page->audit->header;

  return add_map (page, &(BklMap){ .width = header->map_width, .height = header->map_height, .values = values },
                  _ ("Heatmap"));
}

static gboolean
add_concept_map (Page *page, const BklConcept *one, const BklAuditEntry *entry, GError **error)
{
  const BklMotifShape *shape = &page->audit->header->motifs;
  float values[BKL_MOTIF_MOST_CELLS];

  if (!bkl_concept_read_map (one, page->audit, entry, values, error))
    return FALSE;
  add_map (page, &(BklMap){ .width = shape->width, .height = shape->height, .values = values },
           _ ("Where the concept is"));
  return TRUE;
}

static void
add_mean (Page *page, const BklAuditGroup *group)
{
  double limit = 100 * add_heatmap (page, group->heatmap);

  if (limit > 0)
    add (page, "<div class='scale'></div><div class='ends'><span>−%.2g%%</span>0<span>+%.2g%%</span></div>", limit,
         limit);
}

static gboolean
add_example (Page *page, const BklAuditGroup *group, const BklAuditEntry *entry, GError **error)
{
  g_autofree float *values =
      g_malloc_n (page->audit->header->map_height, page->audit->header->map_width * sizeof (float));
  g_autofree char *name = g_filename_display_name (entry->picture->file.name);
  g_autofree char *verdict = bkl_audit_word_verdict (page->audit, entry);
  g_autoptr (GBytes) thumbnail = bkl_audit_read_thumbnail (entry, error);

  if (thumbnail == NULL || !bkl_audit_read_entry (page->audit, entry, values, NULL, error))
    return FALSE;
  add (page, "<figure>");
  add_image (page, thumbnail, name);
  if (group->by_concept != NULL && !add_concept_map (page, group->by_concept, entry, error))
    return FALSE;
  add_heatmap (page, values);
  add (page, "<figcaption>%s", name);
  if (entry->is_right == 0 || !isnan (entry->error))
    add (page, "<br><span class='%s'>%s</span>", entry->is_right == 0 ? "wrong" : "", verdict);
  add (page, "</figcaption></figure>\n");
  return TRUE;
}

/* The examples run from the most typical to the least, so that they do not flatter the group. */
static gboolean
add_row (Page *page, const BklAuditGroup *group, guint most, GError **error)
{
  guint n = MIN (most, group->entries->len);

  add (page, "<div class='row'><figure class='mean'>");
  add_mean (page, group);
  add (page, "<figcaption>");
  add_element (page, "b",
               group->rank > 0 ? g_strdup (_ ("Mean of the group"))
                               : g_strdup_printf (_ ("Mean of the rest: the %u in no group"), group->entries->len));
  add (page, "</figcaption></figure>\n");
  for (gsize i = 0; i < n; i++)
    if (!add_example (page, group, group->entries->pdata[i * group->entries->len / n], error))
      return FALSE;
  add (page, "</div>\n");
  return TRUE;
}

static void
add_shares (Page *page, const char *title, double of_group, double of_rest)
{
  if (isnan (of_group))
    return;
  add (page, "<tr><td>%s</td><td>%.1f%%</td>", title, 100 * of_group);
  if (!isnan (of_rest))
    add (page, "<td>%.1f%%</td>", 100 * of_rest);
  add (page, "</tr>\n");
}

static void
add_facts (Page *page, const BklAuditGroup *group)
{
  const BklAuditGroup *rest = group->rest;

  add (page, "<div class='row'><table><tr><th></th><th>%s</th><th>%s</th></tr>\n", _ ("Group"), _ ("Rest"));
  add_shares (page, _ ("Classed right"), group->right_share, rest->right_share);
  add_shares (page, _ ("Probability of the class"), group->probability, rest->probability);
  add_shares (page, _ ("Relevance near the border"), group->border_share, rest->border_share);
  add_shares (page, bkl_audit_word_mask (page->audit), group->mask_share, rest->mask_share);
  add (page, "</table><table><tr><th>%s</th><th>%s</th><th>%s</th></tr>\n", _ ("Channel"), _ ("Group"), _ ("Rest"));
  for (guint i = 0; i < MIN (group->n_channels, 3); i++)
    {
      g_autofree char *number = g_strdup_printf ("%u", group->channels[i].index);

      add_shares (page, number, group->channels[i].share, rest->entries->len > 0 ? group->channels[i].rest_share : NAN);
    }
  add (page, "</table></div>\n");
}

/* Whole percentages, which have no decimal point in any locale. */
static gboolean
add_crop (Page *page, const BklAuditEntry *entry, const BklBounds *crop, GError **error)
{
  g_autofree char *name = g_filename_display_name (entry->picture->file.name);
  g_autoptr (GBytes) thumbnail = bkl_audit_read_thumbnail (entry, error);
  double zoom = 100 / (crop->right - crop->left);

  if (thumbnail == NULL)
    return FALSE;
  add (page, "<figure><div class='crop'><span style='left: -%.0f%%; top: -%.0f%%; width: %.0f%%; height: %.0f%%'>",
       fabs (crop->left) * zoom, fabs (crop->top) * zoom, zoom, zoom);
  add_image (page, thumbnail, name);
  add (page, "</span></div></figure>\n");
  return TRUE;
}

static gboolean
add_concept (Page *page, const BklAuditGroup *group, GError **error)
{
  const BklConcept *one = group->by_concept;

  add_element (page, "p", bkl_concept_word_effects (page->audit, one, MOST_CLASSES));
  if (one->is_shortcut)
    add (page, "<p>%s <code>backlit-cli mend AUDIT --group %u -o mended.onnx</code></p>",
         _ ("To take it out of the model:"), group->rank);
  add (page, "<div class='row'><figure class='mean'><b>%s</b><br>%s</figure>\n", _ ("Its clearest crops"),
       _ ("Below each picture is where it shows the concept, and then its heatmap."));
  for (guint i = 0; i < MIN (group->entries->len, BKL_CONCEPT_CROPS); i++)
    if (!add_crop (page, group->entries->pdata[i], &one->crops[i], error))
      return FALSE;
  add (page, "</div>\n");
  return TRUE;
}

static gboolean
add_group (Page *page, const BklAuditGroup *group, GError **error)
{
  g_autofree char *label = bkl_audit_word_group (page->audit, group);
  gboolean is_leading = group->rank <= N_LEADING;

  add (page, "<section id='group-%u'><h3>%u. %s</h3>", group->rank, group->rank, label);
  add_element (page, "p", bkl_audit_word_size (page->audit, group));
  if ((group->by_concept != NULL && !add_concept (page, group, error))
      || !add_row (page, group, is_leading ? MANY_EXAMPLES : FEW_EXAMPLES, error)
      || (is_leading && group->rest->entries->len > 0 && !add_row (page, group->rest, MANY_EXAMPLES, error)))
    return FALSE;
  add_facts (page, group);
  add (page, "</section>\n");
  return TRUE;
}

static void
add_classes (Page *page)
{
  add (page, "<h2>%s</h2><p>%s</p><section class='row'>\n", _ ("The mean of each class"),
       _ ("A shortcut that all pictures of a class share forms no group, but shows in their mean."));
  for (guint i = 0; i < page->audit->classes->len; i++)
    {
      const BklAuditGroup *whole = page->audit->classes->pdata[i];
      g_autofree char *label = bkl_audit_dup_label (page->audit, whole->class_index);

      add (page, "<figure class='class'>");
      add_mean (page, whole);
      add (page, "<figcaption><b>%s</b>", label);
      add_element (page, "div", bkl_audit_word_size (page->audit, whole));
      if (!isnan (whole->right_share))
        add_element (page, "div", g_strdup_printf (_ ("Right: %.0f%%"), 100 * whole->right_share));
      if (!isnan (whole->border_share))
        add_element (page, "div", g_strdup_printf (_ ("Border: %.0f%%"), 100 * whole->border_share));
      if (!isnan (whole->mask_share))
        add_element (page, "div", g_strdup_printf (_ ("In the mask: %.0f%%"), 100 * whole->mask_share));
      add (page, "</figcaption></figure>\n");
    }
  add (page, "</section>\n");
}

static void
add_skipped (Page *page)
{
  const GPtrArray *skipped = page->audit->skipped;

  add (page, "<h2>%s</h2><section><table>\n", _ ("Pictures that were skipped"));
  for (guint i = 0; i < MIN (skipped->len, MOST_SKIPPED); i++)
    {
      const BklAuditPicture *picture = skipped->pdata[i];
      g_autofree char *name = g_filename_display_name (picture->file.name);

      add (page, "<tr><td>%s</td><td>%s</td></tr>\n", name, picture->problem);
    }
  add (page, "</table>");
  if (skipped->len > MOST_SKIPPED)
    add (page, "<p>%s</p>", _ ("report.csv lists the others."));
  add (page, "</section>\n");
}

static void
add_settings (Page *page)
{
  g_autoptr (JsonObject) settings = bkl_audit_header_to_options (page->audit->header);
  g_autoptr (GList) names = json_object_get_members (settings);

  add (page, "<h2>%s</h2><section><table>\n", _ ("Settings"));
  for (GList *name = names; name != NULL; name = name->next)
    if (!g_str_equal (name->data, "labels") && !g_str_equal (name->data, "shards"))
      {
        g_autofree char *value = bkl_json_to_option (json_object_get_member (settings, name->data));

        add (page, "<tr><td>%s</td><td>%s</td></tr>\n", (const char *) name->data, value);
      }
  add (page, "</table></section>\n");
}

static void
add_top (Page *page)
{
  const BklAudit *audit = page->audit;
  g_autofree char *title = g_strdup_printf (_ ("Audit of %s"), audit->header->title);
  g_autofree char *summary = bkl_audit_summarise (audit), *verdict = bkl_audit_word_shortcuts (audit);

  add (page, ".scale { background: linear-gradient(to right");
  for (guint i = 0; i < BKL_N_COLOUR_STOPS; i++)
    add (page, ", #%06x", page->colours->stops[i]);
  add (page, ") }\n</style>\n<title>%s</title></head>\n<body><h1>%s</h1>\n<p>%s</p>\n", title, title, summary);
  add (page, "<p class='verdict'>%s</p>\n", verdict);
  for (guint i = 0; i < audit->notices->len; i++)
    add (page, "<p class='warning'>%s</p>\n", ((const BklNotice *) audit->notices->pdata[i])->text);
  add (
      page, "<h2>%s</h2>\n<p>%s</p>\n", _ ("Groups that stand apart"),
      audit->groups->len == 0
          ? _ ("Within no class does a group of pictures stand apart.")
          : _ (
              "The pictures of a concept share something that the network sees, wherever it lies. Those of any other "
              "group were explained otherwise than the rest of their class. The separation counts standard deviations: "
              "from 4 on, the two hardly overlap. Red speaks for the class and blue against it; a scale gives a "
              "cell’s share of all relevance."));
}

char *
bkl_audit_to_html (const BklAudit *audit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) html = g_string_new (head);
  Page page = { audit, bkl_palette_get (FALSE)->colours, html };

  add_top (&page);
  for (guint i = 0; i < audit->groups->len; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) || !add_group (&page, audit->groups->pdata[i], error))
      return NULL;
  add_classes (&page);
  if (audit->skipped->len > 0)
    add_skipped (&page);
  add_settings (&page);
  add (&page, "</body></html>\n");
  return g_string_free (g_steal_pointer (&html), FALSE);
}
