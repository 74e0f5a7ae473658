/* Results as JSON. Build them with json-glib's JsonObject and JsonArray, and these. */
#pragma once

#include <json-glib/json-glib.h>

/* JSON has no infinity or NaN: they become null. */
void btp_json_set_number(JsonObject *object, const char *name, double value);
/* Bytes that are not UTF-8, as a path may hold, become U+FFFD. */
void btp_json_set_text(JsonObject *object, const char *name, const char *text);
/* Adds an empty object, which `parent` owns. */
JsonObject *btp_json_add_object(JsonObject *parent, const char *name);
/* One line on standard output, flushed. */
void btp_json_print(JsonObject *object);
