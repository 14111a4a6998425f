/*
 * The parts of the CTF 2 metadata reader. After the first fault its functions return harmless
 * stand-ins, so callers need not check each step.
 */
#pragma once

#include <json.h>

#include "loaders/ctf/model.h"

struct ctf2 {
	struct ctf_metadata *metadata;
	struct error *error;
	struct ctf_where where; /* of the fragment being read */
	struct map aliases;	/* a hash of the name, to the type's address */
};

enum ctf2_need {
	CTF2_OPTIONAL,
	CTF2_REQUIRED
};

/* These keep only the first fault. */
void ctf2_fail(struct ctf2 *reader, const char *format, ...) PRINTF_LIKE(2, 3);
void ctf2_bad_value(struct ctf2 *reader, const char *key);

/* The property @key of @object, or NULL. Fails if it is not of @type. */
struct json_object *ctf2_get(struct ctf2 *reader, struct json_object *object, const char *key,
			     enum json_type type, enum ctf2_need need);

/* A string that lives as long as the metadata. If absent: NULL, or "" when it is required. */
const char *ctf2_string(struct ctf2 *reader, struct json_object *object, const char *key,
			enum ctf2_need need);

/* The property @key, or @fallback if it is absent. */
uint64_t ctf2_unsigned(struct ctf2 *reader, struct json_object *object, const char *key,
		       uint64_t fallback);

/* The field class in the property @key; NULL only if that is optional and absent. */
const struct ctf_type *ctf2_type(struct ctf2 *reader, struct json_object *object, const char *key,
				 enum ctf2_need need);

/* Lets @name stand for @type in later fragments. */
void ctf2_define_alias(struct ctf2 *reader, const char *name, const struct ctf_type *type);
