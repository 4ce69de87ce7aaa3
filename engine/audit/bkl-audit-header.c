#include "engine/audit/bkl-audit-header.h"

#include "engine/base/bkl-error.h"
#include "engine/model/bkl-settings-file.h"
#include "engine/session/bkl-question-json.h"
#include "engine/session/bkl-session-json.h"

#define LONGEST_VALUE_SHOWN 60

static const struct
{
  const char *name;
  gboolean is_setting, is_text;
  gsize offset;
} fields[] = {
  { "layer", TRUE, TRUE, offsetof (BklAuditHeader, layer) },
  { "explain", TRUE, TRUE, offsetof (BklAuditHeader, explain) },
  { "shards", TRUE, FALSE, offsetof (BklAuditHeader, n_shards) },
  { "title", FALSE, TRUE, offsetof (BklAuditHeader, title) },
  { "folder", FALSE, TRUE, offsetof (BklAuditHeader, folder) },
  { "list", FALSE, TRUE, offsetof (BklAuditHeader, list) },
  { "shard", FALSE, FALSE, offsetof (BklAuditHeader, shard) },
  { "pictures", FALSE, FALSE, offsetof (BklAuditHeader, n_pictures) },
  { "own_pictures", FALSE, FALSE, offsetof (BklAuditHeader, n_own_pictures) },
  { "classes", FALSE, FALSE, offsetof (BklAuditHeader, n_classes) },
  { "channels", FALSE, FALSE, offsetof (BklAuditHeader, n_channels) },
  { "map_width", FALSE, FALSE, offsetof (BklAuditHeader, map_width) },
  { "map_height", FALSE, FALSE, offsetof (BklAuditHeader, map_height) },
};

/* `facts` may be NULL. */
static void
write_fields (const BklAuditHeader *header, JsonObject *settings, JsonObject *facts)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields) && (fields[i].is_setting || facts != NULL); i++)
    if (fields[i].is_text)
      bkl_json_set_text (fields[i].is_setting ? settings : facts, fields[i].name,
                         G_STRUCT_MEMBER (char *, header, fields[i].offset));
    else
      json_object_set_int_member (fields[i].is_setting ? settings : facts, fields[i].name,
                                  G_STRUCT_MEMBER (guint, header, fields[i].offset));
  json_object_set_boolean_member (settings, "masks", header->has_masks);
}

void
bkl_audit_header_write (const BklAuditHeader *header, JsonObject *settings, JsonObject *facts)
{
  json_object_set_object_member (settings, "session", bkl_session_to_json (header->session, "/"));
  write_fields (header, settings, facts);
  json_object_set_boolean_member (facts, "guessed_classes", header->has_guessed_classes);
  if (header->remarks != NULL)
    bkl_json_set_texts (facts, "remarks", header->remarks);
  if (header->concept_layer != NULL)
    {
      const BklMotifShape *shape = &header->motifs;

      bkl_json_set_text (facts, "concept_layer", header->concept_layer);
      bkl_json_set_shape (facts, "motifs",
                          &(BklShape){ 4, { shape->width, shape->height, shape->count, shape->length } });
    }
}

static gboolean
read_motif_shape (BklMotifShape *shape, JsonArray *array)
{
  guint *sizes[] = { &shape->width, &shape->height, &shape->count, &shape->length };
  double number;

  for (guint i = 0; array != NULL && i < MIN (json_array_get_length (array), G_N_ELEMENTS (sizes)); i++)
    if (bkl_json_get_number (json_array_get_element (array, i), &number))
      *sizes[i] = (guint) CLAMP (number, 0, G_MAXINT);
  return bkl_motif_shape_is_sound (shape);
}

static void
copy_member (JsonObject *object, const char *name, JsonNode *value)
{
  if (value != NULL)
    json_object_set_member (object, name, json_node_copy (value));
}

/* Up to version 2, a store had only what bkl_audit_header_to_options() gives, and the model's place among its facts. */
static JsonNode *
upgrade (JsonNode *options, JsonNode *facts, int version)
{
  g_autoptr (JsonObject) root = json_object_new ();
  JsonObject *model = bkl_json_add_object (root, "model"), *settings = bkl_json_add_object (root, "settings"),
             *question = bkl_json_add_object (root, "question");
  const char *place = bkl_json_get_text (facts, "model");

  json_object_set_string_member (root, "format", "backlit-session");
  json_object_set_int_member (root, "version", version);
  bkl_json_add_array (root, "pictures");
  if (place != NULL && g_str_has_prefix (place, "file://"))
    bkl_json_set_text (model, "escaped_path", place + strlen ("file://"));
  else
    bkl_json_set_text (model, "name", place);
  copy_member (model, "checksum", bkl_json_get_member (options, "model"));
  copy_member (model, "logits", bkl_json_get_member (options, "logits"));
  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    if (bkl_json_get_member (options, bkl_setting_get_name (setting)) != NULL)
      copy_member (bkl_json_add_object (settings, bkl_setting_get_name (setting)), "value",
                   bkl_json_get_member (options, bkl_setting_get_name (setting)));
  copy_member (question, "preset", bkl_json_get_member (options, "preset"));
  copy_member (question, "rules", bkl_json_get_member (options, "rule"));
  copy_member (question, "ignore_bias", bkl_json_get_member (options, "ignore-bias"));
  return json_node_init_object (json_node_alloc (), root);
}

BklAuditHeader *
bkl_audit_header_read (JsonNode *settings, JsonNode *facts, int version)
{
  g_autoptr (BklAuditHeader) header = g_new0 (BklAuditHeader, 1);
  g_autoptr (JsonNode) upgraded = version < 3 ? upgrade (settings, facts, version) : NULL;

  header->session =
      bkl_session_from_json (version < 3 ? upgraded : bkl_json_get_member (settings, "session"), "", "/", NULL);
  header->has_guessed_classes = bkl_json_get_flag (facts, "guessed_classes");
  header->remarks = bkl_json_dup_texts (bkl_json_get_member (facts, "remarks"));
  header->has_masks = bkl_json_get_flag (settings, "masks");
  header->concept_layer = g_strdup (bkl_json_get_text (facts, "concept_layer"));
  if (header->concept_layer != NULL
      && !read_motif_shape (&header->motifs, bkl_json_get_array (bkl_json_get_member (facts, "motifs"))))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      JsonNode *value = bkl_json_get_member (fields[i].is_setting ? settings : facts, fields[i].name);
      double number;

      if (fields[i].is_text && bkl_json_get_string (value) != NULL)
        G_STRUCT_MEMBER (char *, header, fields[i].offset) = json_node_dup_string (value);
      else if (!fields[i].is_text && bkl_json_get_number (value, &number) && number >= 0 && number <= G_MAXINT)
        G_STRUCT_MEMBER (guint, header, fields[i].offset) = (guint) number;
      else
        return NULL;
    }
  if (header->session == NULL
      || (header->session->settings.labels != NULL
          && g_strv_length (header->session->settings.labels) != header->n_classes))
    return NULL;
  return g_steal_pointer (&header);
}

void
bkl_audit_header_free (BklAuditHeader *header)
{
  g_clear_pointer (&header->session, bkl_session_unref);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (fields[i].is_text)
      g_free (G_STRUCT_MEMBER (char *, header, fields[i].offset));
  g_strfreev (header->remarks);
  g_free (header->concept_layer);
  g_free (header);
}

JsonObject *
bkl_audit_header_to_options (const BklAuditHeader *header)
{
  const BklSession *session = header->session;
  g_autoptr (JsonNode) question = json_node_init_object (json_node_alloc (), session->question);
  const BklReference *prototypes = bkl_session_get_file (session, BKL_ROLE_PROTOTYPES, 0);
  JsonObject *options = json_object_new ();

  /* The head tells these two apart, also in stores that have no task. */
  gboolean tells_task = session->settings.task != BKL_TASK_CLASSIFY && session->settings.task != BKL_TASK_REGRESS;

  bkl_json_set_text (options, "model", bkl_session_get_file (session, BKL_ROLE_MODEL, 0)->checksum);
  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    if (setting != BKL_SETTING_PROTOTYPES && (setting != BKL_SETTING_TASK || tells_task))
      bkl_settings_write_value (&session->settings, setting, options, bkl_setting_get_name (setting));
  bkl_json_set_text (options, "prototypes", prototypes != NULL ? prototypes->checksum : NULL);
  copy_member (options, "preset", bkl_json_get_member (question, "preset"));
  bkl_json_add_array (options, "rule");
  copy_member (options, "rule", bkl_json_get_member (question, "rules"));
  json_object_set_boolean_member (options, "ignore-bias", bkl_json_get_flag (question, "ignore_bias"));
  write_fields (header, options, NULL);
  return options;
}

static char *
show_option (JsonObject *options, const char *name)
{
  JsonNode *value = json_object_get_member (options, name);

  return value != NULL ? bkl_json_to_option (value) : g_strdup ("");
}

/* Labels that the folders give change no result, so an audit may gain or lose them. */
static gboolean
lacks_own_labels (const BklAuditHeader *header)
{
  const BklSettings *settings = &header->session->settings;

  return settings->labels == NULL || settings->sources[BKL_SETTING_LABELS] == BKL_SOURCE_FOLDERS;
}

gboolean
bkl_audit_header_check (const BklAuditHeader *header, const char *title, const BklAuditHeader *other, GError **error)
{
  g_autoptr (JsonObject) own = bkl_audit_header_to_options (header), others = bkl_audit_header_to_options (other);
  g_autoptr (GList) names = g_list_concat (json_object_get_members (others), json_object_get_members (own));

  for (const GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *there = show_option (own, name->data), *here = show_option (others, name->data);
      g_autofree char *start_there = g_utf8_substring (there, 0, MIN (g_utf8_strlen (there, -1), LONGEST_VALUE_SHOWN));
      g_autofree char *start_here = g_utf8_substring (here, 0, MIN (g_utf8_strlen (here, -1), LONGEST_VALUE_SHOWN));

      if (!g_str_equal (there, here)
          && !(g_str_equal (name->data, "labels") && lacks_own_labels (header) && lacks_own_labels (other)))
        return BKL_FAIL (error, INPUT,
                         /* Translators: a file, the name of a setting such as "preset", and two values of it. */
                         _ ("“%s” is of an audit with other settings: for %s it has “%s”, not “%s”. Give each audit a "
                            "folder of its own."),
                         title, (const char *) name->data, start_there, start_here);
    }
  return TRUE;
}

gboolean
bkl_audit_header_has_like_motifs (const BklAuditHeader *header, const BklAuditHeader *other)
{
  return g_strcmp0 (header->concept_layer, other->concept_layer) == 0
         && memcmp (&header->motifs, &other->motifs, sizeof header->motifs) == 0;
}

BklQuestion *
bkl_audit_header_ask (const BklAuditHeader *header, const char *picture, const BklAim *aim, BklModel *open,
                      GError **error)
{
  g_autofree char *folder = g_filename_from_uri (header->folder, NULL, NULL);
  g_autofree char *path = g_build_filename (folder != NULL ? folder : "", picture, NULL);
  g_autofree char *shown = g_filename_display_name (path);
  BklQuestion *question = NULL;
  BklFault fault = { 0 };

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    question = bkl_session_restore (header->session, open, &fault, error);
  else
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT,
                 _ ("“%s” is gone. If the pictures have moved, start the audit again on their new folder: it keeps its "
                    "results."),
                 shown);
  if (fault.kind != BKL_FAULT_NONE)
    g_prefix_error (error, "%s ", _ ("Open the model that was audited."));
  if (question == NULL)
    return NULL;
  bkl_question_set_input (question, path);
  bkl_aim_set (&question->aim, *aim);
  question->aim.class_index = (int) MIN ((guint) aim->class_index, question->model->n_classes - 1);
  return question;
}
