#include "engine/audit/bkl-audit-export.h"

#include <math.h>

#include "engine/audit/bkl-concept-words.h"
#include "engine/formats/bkl-csv.h"

#define REPORT_VERSION 1

/* A spreadsheet takes a file for UTF-8 only if it starts with a byte-order mark. */
#define CSV_HEADER                                                                                                     \
  "\357\273\277file,class,label,group,separation,logit,probability,border_share,mask_share,truth,prediction,"          \
  "predicted_label,confidence,right,warning,problem"

static void
append_cell (GString *csv, const char *text)
{
  bkl_csv_append_text (csv, text != NULL ? text : "");
  g_string_append_c (csv, ',');
}

static void
append_number (GString *csv, double number)
{
  bkl_csv_append_number (csv, number);
  g_string_append_c (csv, ',');
}

static void
append_class (GString *csv, const BklAudit *audit, guint class_index)
{
  g_autofree char *label = bkl_audit_dup_label (audit, class_index);

  append_number (csv, class_index);
  append_cell (csv, label);
}

static const char *
get_extra_headings (const BklAudit *audit)
{
  return bkl_audit_get_task (audit) == BKL_TASK_DETECT    ? ",outcome,box_left,box_top,box_right,box_bottom"
         : bkl_audit_get_task (audit) == BKL_TASK_REGRESS ? ",error"
                                                          : "";
}

static void
append_extras (GString *csv, const BklAudit *audit, const BklAuditEntry *entry)
{
  const char *headings = get_extra_headings (audit);

  for (; entry == NULL && *headings != '\0'; headings++)
    g_string_append (csv, *headings == ',' ? "," : "");
  if (*headings == '\0')
    return;
  g_string_append_c (csv, ',');
  if (entry->is_object)
    {
      const double edges[] = { entry->box.left, entry->box.top, entry->box.right, entry->box.bottom };

      append_cell (csv, bkl_outcome_get_name (entry->outcome));
      for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
        append_number (csv, edges[i]);
    }
  else
    append_number (csv, entry->error);
  g_string_truncate (csv, csv->len - 1);
}

/* `entry` is NULL for a picture that was skipped. */
static void
append_row (GString *csv, const BklAudit *audit, const BklAuditPicture *picture, const BklAuditEntry *entry)
{
  g_autofree char *name = g_filename_display_name (picture->file.name);
  g_autofree char *truth = bkl_audit_dup_truth (audit, picture);

  append_cell (csv, name);
  if (entry != NULL)
    {
      const double numbers[] = { entry->group->rank > 0 ? (double) entry->group->rank : NAN,
                                 entry->group->separation,
                                 entry->logit,
                                 entry->probability,
                                 entry->border_share,
                                 entry->mask_share };

      append_class (csv, audit, entry->class_index);
      for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
        append_number (csv, numbers[i]);
      append_cell (csv, truth);
      append_class (csv, audit, entry->is_object ? entry->class_index : picture->prediction);
      append_number (csv, entry->confidence);
      append_number (csv, entry->is_right >= 0 ? (double) entry->is_right : NAN);
    }
  else
    {
      g_string_append (csv, ",,,,,,,,");
      append_cell (csv, truth);
      g_string_append (csv, ",,,,");
    }
  append_cell (csv, picture->warning);
  bkl_csv_append_text (csv, picture->problem != NULL ? picture->problem : "");
  append_extras (csv, audit, entry);
  g_string_append (csv, "\r\n");
}

char *
bkl_audit_to_csv (const BklAudit *audit)
{
  GString *csv = g_string_new (CSV_HEADER);

  g_string_append_printf (csv, "%s\r\n", get_extra_headings (audit));

  for (guint i = 0; i < audit->entries->len; i++)
    append_row (csv, audit, ((const BklAuditEntry *) audit->entries->pdata[i])->picture, audit->entries->pdata[i]);
  for (guint i = 0; i < audit->skipped->len; i++)
    append_row (csv, audit, audit->skipped->pdata[i], NULL);
  return g_string_free (csv, FALSE);
}

static JsonObject *
append_object (JsonArray *array)
{
  JsonObject *object = json_object_new ();

  json_array_add_object_element (array, object);
  return object;
}

static void
add_shards (JsonObject *object, const char *name, const GArray *shards)
{
  JsonArray *array = bkl_json_add_array (object, name);

  for (guint i = 0; i < shards->len; i++)
    json_array_add_int_element (array, g_array_index (shards, guint, i));
}

void
bkl_audit_describe (const BklAudit *audit, JsonObject *object)
{
  g_autofree char *task = bkl_settings_to_string (&audit->header->session->settings, BKL_SETTING_TASK);
  g_autofree char *verdict = bkl_audit_word_shortcuts (audit);
  JsonArray *skipped = bkl_json_add_array (object, "skipped");

  json_object_set_string_member (object, "model", audit->header->title);
  json_object_set_string_member (object, "task", task);
  json_object_set_int_member (object, "pictures", audit->header->n_pictures);
  json_object_set_int_member (object, "explained", audit->pictures->len);
  json_object_set_boolean_member (object, "complete", audit->missing_shards->len + audit->unfinished_shards->len == 0);
  if (audit->search == BKL_SEARCH_DONE)
    json_object_set_int_member (object, "shortcuts", bkl_audit_count_shortcuts (audit));
  else
    json_object_set_null_member (object, "shortcuts");
  json_object_set_string_member (object, "verdict", verdict);
  bkl_json_set_text (object, "concept_layer", audit->header->concept_layer);
  add_shards (object, "missing_shards", audit->missing_shards);
  add_shards (object, "unfinished_shards", audit->unfinished_shards);
  for (guint i = 0; i < audit->skipped->len; i++)
    {
      const BklAuditPicture *picture = audit->skipped->pdata[i];
      g_autofree char *name = g_filename_display_name (picture->file.name);
      JsonObject *item = append_object (skipped);

      json_object_set_string_member (item, "file", name);
      json_object_set_string_member (item, "problem", picture->problem);
    }
}

static void
describe_concept (const BklAudit *audit, const BklConcept *one, JsonObject *object)
{
  bkl_json_set_number (object, "effect", one->effect);
  bkl_json_set_number (object, "likeness", one->likeness);
  bkl_json_set_number (object, "resemblance", one->resemblance);
  bkl_json_add_array (object, "classes");
  for (guint i = 0; i < one->classes->len; i++)
    {
      const BklConceptClass *class = &g_array_index (one->classes, BklConceptClass, i);
      g_autofree char *label = bkl_audit_dup_label (audit, class->class_index);
      JsonObject *item = bkl_json_append_object (object, "classes");

      json_object_set_int_member (item, "class", class->class_index);
      json_object_set_string_member (item, "label", label);
      json_object_set_int_member (item, "size", class->size);
      json_object_set_int_member (item, "class_size", class->class_size);
      bkl_json_set_number (item, "effect", class->effect);
      if (class->rival >= 0)
        json_object_set_int_member (item, "rival", class->rival);
    }
}

void
bkl_audit_describe_group (const BklAudit *audit, const BklAuditGroup *group, JsonObject *object)
{
  g_autofree char *label = bkl_audit_dup_label (audit, group->class_index);

  if (group->rank > 0)
    {
      json_object_set_int_member (object, "rank", group->rank);
      json_object_set_string_member (object, "kind",
                                     group->by_concept != NULL               ? "concept"
                                     : group->outcome != BKL_OUTCOME_UNKNOWN ? "errors"
                                                                             : "cluster");
      json_object_set_boolean_member (object, "shortcut", bkl_audit_group_is_shortcut (group));
      bkl_json_set_number (object, "separation", group->separation);
    }
  if (group->outcome != BKL_OUTCOME_UNKNOWN)
    json_object_set_string_member (object, "outcome", bkl_outcome_get_name (group->outcome));
  json_object_set_int_member (object, "class", group->class_index);
  json_object_set_string_member (object, "label", label);
  json_object_set_int_member (object, "size", group->entries->len);
  json_object_set_int_member (object, "class_size", group->class_size);
  bkl_json_set_number (object, "right_share", group->right_share);
  bkl_json_set_number (object, "probability", group->probability);
  bkl_json_set_number (object, "border_share", group->border_share);
  bkl_json_set_number (object, "mask_share", group->mask_share);
  if (group->by_concept != NULL)
    describe_concept (audit, group->by_concept, object);
}

static void
add_group (JsonArray *groups, const BklAudit *audit, const BklAuditGroup *group)
{
  JsonObject *object = append_object (groups);
  JsonArray *channels, *files, *heatmap;

  bkl_audit_describe_group (audit, group, object);
  channels = bkl_json_add_array (object, "channels");
  files = bkl_json_add_array (object, "files");
  heatmap = bkl_json_add_array (object, "heatmap");
  for (guint i = 0; i < group->n_channels; i++)
    {
      JsonObject *channel = append_object (channels);

      json_object_set_int_member (channel, "channel", group->channels[i].index);
      bkl_json_set_number (channel, "share", group->channels[i].share);
      bkl_json_set_number (channel, "rest_share", group->channels[i].rest_share);
    }
  for (guint i = 0; i < group->entries->len; i++)
    {
      const BklAuditEntry *entry = group->entries->pdata[i];
      g_autofree char *name = g_filename_display_name (entry->picture->file.name);

      json_array_add_string_element (files, name);
      if (entry->is_object)
        bkl_json_set_bounds (bkl_json_append_object (object, "objects"), "box", &entry->box);
      if (group->by_concept != NULL && i < BKL_CONCEPT_CROPS)
        bkl_json_set_bounds (bkl_json_append_object (object, "crops"), "box", &group->by_concept->crops[i]);
    }
  for (guint i = 0; i < audit->header->map_width * audit->header->map_height; i++)
    json_array_add_int_element (heatmap, lround (group->heatmap[i] * 1e6));
}

/* A tree of all groups' heatmaps would take gigabytes, so the groups are written one at a time. */
static void
append_groups (GString *json, const char *name, const BklAudit *audit, const GPtrArray *groups)
{
  g_string_append_printf (json, ",\n\"%s\":[", name);
  for (guint i = 0; i < groups->len; i++)
    {
      g_autoptr (JsonArray) one = json_array_new ();
      g_autofree char *text = NULL;

      add_group (one, audit, groups->pdata[i]);
      text = json_to_string (json_array_get_element (one, 0), FALSE);
      g_string_append_printf (json, "%s\n%s", i > 0 ? "," : "", text);
    }
  g_string_append_c (json, ']');
}

char *
bkl_audit_to_json (const BklAudit *audit)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  JsonObject *settings = bkl_audit_header_to_options (audit->header);
  g_autofree char *head = NULL;
  JsonArray *warnings;
  GString *json;

  json_object_set_int_member (object, "version", REPORT_VERSION);
  bkl_audit_describe (audit, object);
  warnings = bkl_json_add_array (object, "warnings");
  for (guint i = 0; i < audit->notices->len; i++)
    json_array_add_string_element (warnings, ((const BklNotice *) audit->notices->pdata[i])->text);
  json_object_remove_member (settings, "shards");
  json_object_set_object_member (object, "settings", settings);
  json_object_set_int_member (object, "map_width", audit->header->map_width);
  json_object_set_int_member (object, "map_height", audit->header->map_height);
  head = json_to_string (root, FALSE);
  json = g_string_new_len (head, (gssize) strlen (head) - 1);
  append_groups (json, "groups", audit, audit->groups);
  append_groups (json, "rests", audit, audit->rests);
  return g_string_free (g_string_append (json, "}\n"), FALSE);
}
