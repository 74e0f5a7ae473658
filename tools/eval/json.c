#include "eval/json.h"

#include <math.h>
#include <stdio.h>

void btp_json_set_number(JsonObject *object, const char *name, double value)
{
    if (isfinite(value))
        json_object_set_double_member(object, name, value);
    else
        json_object_set_null_member(object, name);
}

void btp_json_set_text(JsonObject *object, const char *name, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    json_object_set_string_member(object, name, valid);
}

JsonObject *btp_json_add_object(JsonObject *parent, const char *name)
{
    JsonObject *child = json_object_new();

    json_object_set_object_member(parent, name, child);
    return child;
}

void btp_json_print(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *line = json_to_string(root, FALSE);

    puts(line);
    fflush(stdout);
}
