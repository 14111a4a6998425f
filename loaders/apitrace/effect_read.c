/* A call's values as its rule needs them, and the names of items that are made from them. */
#include "loaders/apitrace/effect.h"

#define GL_TEXTURE0 0x84c0

/* The index of @field among the arguments and then the result; or -1. */
static int64_t index_of(const struct effect *effect, int32_t field)
{
	const int64_t count = effect->call.function->count;

	if (field == FROM_RESULT)
		return count;
	if (field == FROM_LAST || field == FROM_NEXT_TO_LAST)
		return MAX(count + field, -1);
	return field >= 0 && field < count ? field : -1;
}

const uint8_t *effect_value(const struct effect *effect, int32_t field)
{
	const int64_t index = index_of(effect, field);

	if (field == FROM_RESULT)
		return effect->call.result;
	return index < 0 ? NULL : effect->call.arguments[index];
}

enum handle_kind effect_kind(const struct effect *effect, int32_t field)
{
	const int64_t index = index_of(effect, field);

	return index < 0 ? HANDLE_NONE : effect->call.function->rules.handles[index];
}

const char *effect_field_name(const struct effect *effect, int32_t field)
{
	const int64_t index = index_of(effect, field);

	if (field == FROM_RESULT)
		return "retval";
	return index < 0 ? NULL : effect->call.function->members[index].name.text;
}

int32_t effect_find_argument(const struct effect *effect, const char *name)
{
	for (uint32_t i = 0; i < effect->call.function->count; i++) {
		if (!strcmp(effect->call.function->members[i].name.text, name))
			return (int32_t)i;
	}
	return FROM_NULL;
}

struct element_walk effect_elements(const struct effect *effect, int32_t field)
{
	struct element_walk walk = { effect_value(effect, field), 0 };

	if (walk.at && *walk.at == TYPE_ARRAY) {
		walk.at++;
		walk.left = take_number(&walk.at);
	} else {
		walk.left = walk.at != NULL;
	}
	return walk;
}

bool handle_at(const uint8_t *at, uint64_t *handle)
{
	const uint8_t type = *at++;

	*handle = type == TYPE_UNSIGNED || type == TYPE_POINTER ? take_number(&at) : 0;
	return type == TYPE_UNSIGNED || type == TYPE_POINTER || type == TYPE_NULL;
}

bool effect_next_handle(const struct effect *effect, struct element_walk *walk, uint64_t *handle)
{
	for (walk->left = MIN(walk->left, LIMIT_STATE_HANDLES); walk->left;) {
		const bool found = handle_at(walk->at, handle);

		walk->at = --walk->left ? payload_skip(effect->signatures, walk->at) : NULL;
		if (found)
			return true;
	}
	return false;
}

uint64_t effect_integer(const struct effect *effect, int32_t field)
{
	const struct element_walk walk = effect_elements(effect, field);
	const uint8_t *at = walk.at;
	uint64_t value = 0;

	if (!walk.left || handle_at(at, &value) || payload_integer(effect->signatures, at, &value))
		return value;
	if (*at != TYPE_BITMASK)
		return *at == TYPE_TRUE;
	at++;
	take_number(&at);
	return take_number(&at);
}

struct span effect_text(const struct effect *effect, int32_t field)
{
	const uint8_t *at = effect_value(effect, field);
	const uint8_t type = at ? *at++ : TYPE_NULL;
	uint64_t number;

	if (type == TYPE_STRING) {
		number = take_number(&at);
		return span_of(at, number);
	}

	const struct name *name =
		type == TYPE_ENUM ? payload_enum(effect->signatures, &at, &number) : NULL;

	return name ? span_of(name->text, name->length) : span_of(NULL, 0);
}

bool effect_failed(const struct effect *effect)
{
	const uint64_t result = effect_integer(effect, FROM_RESULT);

	if (!effect->call.result)
		return false;
	if (effect->call.function->rules.is_direct3d)
		return *effect->call.result == TYPE_ENUM && result >> 31;
	return effect->call.function->name.text[0] == 'C' ? result != 0
							  : !result; /* CGL's errors */
}

static void append(struct item_name *name, struct span part)
{
	const size_t length =
		MIN(part.length, ITEM_NAME_BYTES - MIN(name->length, ITEM_NAME_BYTES));

	memcpy(name->text + name->length, part.data, length);
	name->length += length;
}

static void append_number(struct item_name *name, uint64_t number)
{
	if (name->length < ITEM_NAME_BYTES)
		name->length = (size_t)(put_signed(name->text + name->length, (int64_t)number) -
					name->text);
}

const char *item_name_numbered(struct item_name *name, const char *prefix, uint64_t number)
{
	name->length = 0;
	append(name, span_from(prefix));
	append_number(name, number);
	name->text[name->length] = 0;
	return name->text;
}

static bool is_enum(const struct effect *effect, int32_t field)
{
	const uint8_t *at = effect_value(effect, field);

	return at && *at == TYPE_ENUM;
}

/* A target's name, without the suffix that old recorders gave it. */
static struct span target_name(const struct effect *effect, int32_t field)
{
	struct span name = is_enum(effect, field) ? effect_text(effect, field) : span_of(NULL, 0);
	const struct span suffix = span_after(name, name.length - MIN(name.length, 4));

	name.length -= span_is(suffix, "_ARB") || span_is(suffix, "_EXT") ? suffix.length : 0;
	return name;
}

static void append_argument(const struct effect *effect, int32_t field, struct item_name *name)
{
	if (is_enum(effect, field) && effect_text(effect, field).length)
		append(name, effect_text(effect, field));
	else
		append_number(name, effect_integer(effect, field));
}

static void append_binding(const struct effect *effect, int32_t field, bool is_texture,
			   struct item_name *name)
{
	struct span target = target_name(effect, field);

	if (is_texture && span_take(&target, "GL_TEXTURE_")) {
		struct span face = target;

		if (span_take(&face, "CUBE_MAP_") && !span_take(&face, "ARRAY"))
			target = span_from("CUBE_MAP");
		append(name, span_from("GL_TEXTURE_BINDING_"));
		append(name, target);
		return;
	}
	if (target.length)
		append(name, target);
	else
		append_number(name, effect_integer(effect, field));
	append(name, span_from("_BINDING"));
}

static bool append_unit(const struct effect *effect, struct item_name *name)
{
	const struct api_item *active =
		api_item_find(effect->state, effect->context, "GL_ACTIVE_TEXTURE");
	const bool known = !active || !(active->flags & ITEM_UNKNOWN);

	append(name, span_from(effect->recording ? "{u}" : known ? "GL_TEXTURE" : "GL_TEXTURE*"));
	if (known && !effect->recording)
		append_number(name, active ? active->number - GL_TEXTURE0 : 0);
	return known || effect->recording;
}

static void append_index(uint64_t index, struct item_name *name)
{
	if (!index)
		return;
	append(name, span_from("["));
	append_number(name, index);
	append(name, span_from("]"));
}

bool effect_expand(const struct effect *effect, const char *pattern, struct item_name *name)
{
	struct span rest = span_from(pattern);
	bool exact = true;

	name->length = 0;
	for (append(name, span_take_until(&rest, '{')); rest.length;
	     append(name, span_take_until(&rest, '{'))) {
		const struct span word = span_take_until(&rest, '}');
		const int32_t field = word.length ? word.data[word.length - 1] - '0' : 0;

		switch (*word.data) {
		case 'u':
			exact &= append_unit(effect, name);
			break;
		case 's':
			append_number(name, effect->slot);
			break;
		case 'y':
			append_argument(effect, FROM_NEXT_TO_LAST, name);
			break;
		case 'i':
			append_index(effect->rule->slot_width ? effect->slot
							      : effect_integer(effect, field),
				     name);
			break;
		case 'b':
		case 't':
			append_binding(effect, field, *word.data == 't', name);
			break;
		default:
			append_argument(effect, field, name);
		}
	}
	name->text[name->length] = 0;
	return exact;
}
