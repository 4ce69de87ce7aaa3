#include "app/cli/bkl-cli.h"
#include "engine/explain/bkl-auto-device.h"

static gboolean
list_devices (BklCli *cli, GError **error)
{
  g_auto (GStrv) names = bkl_device_list ();
  g_autoptr (BklDevice) cpu = bkl_device_open ("cpu", cli->options.threads, error);

  for (guint i = 0; cpu != NULL && names[i] != NULL; i++)
    {
      JsonObject *object = bkl_json_append_object (cli->report->json, "devices");
      g_autoptr (GError) reason = NULL;
      g_autoptr (BklDevice) device = bkl_device_open (names[i], cli->options.threads, &reason);
      gboolean works = device != NULL && bkl_auto_device_compare (device, cpu, &reason);

      json_object_set_string_member (object, "name", names[i]);
      json_object_set_boolean_member (object, "available", works);
      json_object_set_string_member (object, works ? "description" : "reason",
                                     works ? bkl_device_get_description (device) : reason->message);
      if (works)
        bkl_cli_report_say (cli->report, "%-13s %s", names[i], bkl_device_get_description (device));
      else
        bkl_cli_report_say (cli->report, _ ("%-13s Not available. %s"), names[i], reason->message);
    }
  return cpu != NULL;
}

const BklVerb bkl_verb_devices = { "devices", "", N_ ("List the back ends, and why any is missing"), 0, list_devices };
