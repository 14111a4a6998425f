#include "loaders/uftrace/specs.h"

#include <ctype.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "lib/span.h"
#include "loaders/uftrace/parse.h"

#define X87_BYTES 10

/* A later item for the same number, register or stack slot replaces an earlier one. */
struct item {
	struct argument argument;
	uint64_t identity;
	const char *type;
	size_t type_length;
	bool exact; /* set by a name, not by a pattern */
};

struct spec_builder {
	struct specs *specs;
	enum record_type type;
	ARRAY(struct item) items;
};

static bool is_numbered(const char *item, const char *prefix)
{
	const char *number = after_prefix(item, prefix);

	return number && isdigit((unsigned char)*number);
}

static bool is_argument(const char *item)
{
	return is_numbered(item, "arg") || is_numbered(item, "fparg");
}

static bool is_result(const char *item)
{
	return after_prefix(item, "retval") && strchr("/%,", item[strlen("retval")]);
}

static bool is_value(const char *item, enum record_type type)
{
	return type == RECORD_ENTRY ? is_argument(item) : is_result(item);
}

static const char *next_item(const char *item)
{
	item += strcspn(item, ",");
	return item + (*item == ',');
}

/* By the start of the processor's description, or by the recorder's own architecture. */
static bool runs_on(const struct uftrace_info *info, const char *processor, const char *recorder)
{
	return after_prefix(uftrace_info_value(info, "cpuinfo", "desc="), processor) ||
	       strstr(uftrace_info_value(info, "uftrace_version", ""), recorder);
}

/* A long double is a double on 32-bit ARM, and on arm64 and RISC-V has 128 bits. */
static void size_long_double(const struct uftrace_info *info, struct argument *argument)
{
	const bool is_arm = runs_on(info, "ARM", info->word_size == 4 ? "( arm " : "( aarch64 ");

	argument->size = is_arm ? sizeof(double) : X87_BYTES;
	if (is_arm ? info->word_size == 8 : runs_on(info, "RISCV", "( riscv64 "))
		argument->format = FORMAT_PARTIAL;
}

static const char *parse_bits(const struct uftrace_info *info, const char *at,
			      struct argument *argument)
{
	char *end;

	if (!isdigit((unsigned char)*at))
		return at;

	const unsigned long bits = strtoul(at, &end, 10);

	if (bits == 80 && argument->format == FORMAT_REAL)
		size_long_double(info, argument);
	else if (bits == 32 || bits == 64 ||
		 ((bits == 8 || bits == 16) && argument->format != FORMAT_REAL))
		argument->size = (uint16_t)(bits / 8);
	else
		return NULL;
	return end;
}

static const char *parse_type_name(const char *at, struct item *item)
{
	if (*at != ':')
		return at;
	item->type = at + 1;
	item->type_length = strcspn(item->type, "%,");
	return item->type + item->type_length;
}

/* Reads what follows the slash. Returns its end, or NULL if it is no format. */
static const char *parse_format(const struct uftrace_info *info, const char *at, struct item *item)
{
	static const char letters[] = "diuxocfsSpet"; /* in the order of enum argument_format */
	struct argument *argument = &item->argument;
	const char *letter = *at ? strchr(letters, *at) : NULL;
	char *end;

	if (!letter)
		return argument->format == FORMAT_REAL ? parse_bits(info, at, argument) : NULL;
	argument->format = (uint8_t)(letter - letters);
	switch (argument->format) {
	case FORMAT_ENUM:
		return parse_type_name(at + 1, item);
	case FORMAT_STRUCT: {
		const unsigned long size = strtoul(at + 1, &end, 10);

		argument->size = (uint16_t)MIN(size, UINT16_MAX);
		return parse_type_name(end, item);
	}
	case FORMAT_CHARACTER:
		argument->size = 1;
		break;
	case FORMAT_REAL:
		argument->size = sizeof(double);
		break;
	default:
		break;
	}
	return parse_bits(info, at + 1, argument);
}

/* @at is after the '%': "stack+N", or registers joined by '+' of which the first counts. */
static uint64_t location_identity(const char *at)
{
	char name[32];
	const size_t length =
		MIN(strcspn(at, after_prefix(at, "stack") ? "," : "+,"), sizeof(name));

	for (size_t i = 0; i < length; i++)
		name[i] = (char)tolower((unsigned char)at[i]);
	return XXH3_64bits(name, length);
}

static bool parse_item(const struct uftrace_info *info, const char *at, struct item *item)
{
	struct argument *argument = &item->argument;
	const size_t name_length = strcspn(at, "/%,");
	const bool real = *at == 'f';
	const uint32_t number = *at == 'r' ? 0 : (uint32_t)strtoul(at + (real ? 5 : 3), NULL, 10);

	memcpy(argument->name, at, MIN(name_length, sizeof(argument->name) - 1));
	argument->name[strspn(argument->name, "abcdefghijklmnopqrstuvwxyz0123456789")] = '\0';
	argument->format = real ? FORMAT_REAL : FORMAT_AUTO;
	argument->size = real ? sizeof(double) : info->word_size;
	at += name_length;
	if (*at == '/' && !(at = parse_format(info, at + 1, item)))
		return false;
	if (*at == '%')
		item->identity = location_identity(at + 1);
	else
		item->identity = (uint64_t)number << 1 | (argument->format == FORMAT_REAL ||
							  argument->format == FORMAT_PARTIAL);
	return true;
}

static void add_item(struct spec_builder *builder, const struct item *item)
{
	for (size_t i = 0; i < builder->items.count; i++) {
		struct item *earlier = &builder->items.items[i];

		if (earlier->identity == item->identity) {
			if (item->exact || !earlier->exact)
				*earlier = *item;
			return;
		}
	}
	if (builder->items.count < LIMIT_UFTRACE_ARGUMENTS)
		*ARRAY_ADD(&builder->items) = *item;
}

static void add_items(struct spec_builder *builder, const char *items, bool exact)
{
	for (const char *at = items; *at; at = next_item(at)) {
		struct item item = { .exact = exact };

		if (is_value(at, builder->type) && parse_item(builder->specs->info, at, &item))
			add_item(builder, &item);
	}
}

static void parse_entry(struct specs *specs, char *text, enum record_type type, bool glob,
			struct spec_entry *entry)
{
	char *mark = strchr(text, '@');

	*entry = (struct spec_entry){ .items = mark ? mark + 1 : "", .module = "" };
	if (mark)
		*mark = '\0';
	uftrace_pattern_init(&entry->pattern, text, glob, specs->name_form);
	for (const char *at = entry->items; *at; at = next_item(at)) {
		entry->has_values |= is_value(at, type);
		if (!is_argument(at) && !is_result(at))
			entry->module = arena_strndup(&specs->arena, at, strcspn(at, ","));
	}
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct spec_entry *)a)->pattern.text,
		      ((const struct spec_entry *)b)->pattern.text);
}

static char *copy_of_line(struct specs *specs, const char *key)
{
	const char *value = uftrace_info_value(specs->info, key, "");

	return arena_strndup(&specs->arena, value, strlen(value));
}

static void parse_direction(struct specs *specs, enum record_type type)
{
	struct spec_direction *direction = &specs->directions[type];
	const bool glob = !strcmp(uftrace_info_value(specs->info, "pattern_type", ""), "glob");
	char *given = copy_of_line(specs, type == RECORD_ENTRY ? "argspec" : "retspec");
	char *table = copy_of_line(specs, type == RECORD_ENTRY ? "argauto" : "retauto");

	for (char *text;
	     direction->entries.count < LIMIT_UFTRACE_SPECS && (text = strsep(&given, ";"));) {
		if (*text)
			parse_entry(specs, text, type, glob, ARRAY_ADD(&direction->entries));
	}
	/* These are only ever looked up by name, so they need no regex. */
	for (char *text;
	     direction->automatic.count < LIMIT_UFTRACE_SPECS && (text = strsep(&table, ";"));) {
		if (*text)
			parse_entry(specs, text, type, true, ARRAY_ADD(&direction->automatic));
	}
	if (given || table)
		catalog_damage(specs->modules->catalog, specs->modules->folder->path, OFFSET_NONE,
			       _("argument specs past the limit of %d are left out"),
			       LIMIT_UFTRACE_SPECS);
	sort_items(direction->automatic.items, direction->automatic.count,
		   sizeof(struct spec_entry), compare_entries);
}

static enum name_form recorded_name_form(const struct uftrace_info *info)
{
	static const char *const refusals[] = { "no", "n", "false", "off", "0" };
	const char *value = uftrace_info_option(info, "demangle");
	const struct span word = span_of(value, strcspn(value, " "));

	for (size_t i = 0; i < COUNT_OF(refusals); i++) {
		if (span_is(word, refusals[i]))
			return NAME_MANGLED;
	}
	return span_is(word, "full") ? NAME_FULL : NAME_SHORT;
}

static void parse_specs(struct specs *specs)
{
	specs->name_form = recorded_name_form(specs->info);
	parse_direction(specs, RECORD_ENTRY);
	parse_direction(specs, RECORD_EXIT);
	uftrace_enums_parse(&specs->enums, uftrace_info_value(specs->info, "enumauto", ""));
	specs->automatic_for_all = *uftrace_info_value(specs->info, "auto-args", "") == '1';
	specs->parsed = true;
}

static bool is_named(const struct module *module, const char *prefix)
{
	return module && after_prefix(uftrace_base_name(module->path), prefix);
}

static bool is_in_module(const struct uftrace_session *session, const struct place *place,
			 const char *wanted)
{
	if (!*wanted)
		return true;
	if (!strcasecmp(wanted, "PLT"))
		return place->module == session->main_module && place->symbol->type == 'P';
	if (!is_named(place->module, wanted))
		return false;
	if (!place->mapped)
		return true;
	if (is_named(session->main_module, wanted))
		return place->module == session->main_module;
	for (size_t i = 0; i < session->mappings.count; i++) {
		if (is_named(session->mappings.items[i].module, wanted))
			return session->mappings.items[i].module == place->module;
	}
	return true;
}

/* The items that the debug information, or else the recorder's table, has for a function. */
static const char *automatic_items(struct spec_builder *builder, const struct place *place,
				   const char *name, struct debug_details *details)
{
	const struct spec_direction *direction = &builder->specs->directions[builder->type];
	const struct spec_entry key = { .pattern.text = (char *)name }, *entry = NULL;

	uftrace_debug_details(builder->specs->modules, place->module, place->symbol, details);
	if (details->specs[builder->type].length)
		return details->specs[builder->type].data;
	if (direction->automatic.count)
		entry = bsearch(&key, direction->automatic.items, direction->automatic.count,
				sizeof(key), compare_entries);
	return entry ? entry->items : "";
}

static void resolve_type(struct specs *specs, struct module *module, const struct item *item,
			 struct argument *argument)
{
	struct text name = { 0 };

	sanitize_append(&name, item->type, item->type_length, SANITIZE_LINE);
	argument->type = arena_strndup(&specs->arena, name.data, name.length);
	text_free(&name);
	if (argument->format != FORMAT_ENUM)
		return;
	uftrace_debug_load(specs->modules, module);
	argument->enumeration = uftrace_enum_find(&module->enums, argument->type);
	if (!argument->enumeration)
		argument->enumeration = uftrace_enum_find(&specs->enums, argument->type);
}

static const struct argument_plan *finish_plan(struct spec_builder *builder, struct module *module)
{
	struct argument_plan *plan =
		arena_alloc(&builder->specs->arena,
			    sizeof(*plan) + builder->items.count * sizeof(*plan->arguments));

	for (; plan->count < builder->items.count; plan->count++) {
		const struct item *item = &builder->items.items[plan->count];
		struct argument *argument = &plan->arguments[plan->count];

		*argument = item->argument;
		if (item->type_length)
			resolve_type(builder->specs, module, item, argument);
		plan->has_strings |= argument_is_string(argument);
		plan->has_words |= argument->format > FORMAT_OCTAL;
		plan->fixed_size += (argument->size + 3U) & ~3U;
	}
	return plan;
}

const struct argument_plan *uftrace_specs_plan(struct specs *specs,
					       const struct uftrace_session *session,
					       const struct place *place, enum record_type type)
{
	const char *automatic = NULL;
	struct spec_builder builder = { .specs = specs, .type = type };
	struct debug_details details = { 0 };

	if (!specs->parsed)
		parse_specs(specs);

	char *raw = uftrace_symbol_raw_name(place->module, place->symbol);
	char *name = uftrace_name_in_form(raw, specs->name_form);

	free(raw);
	for (size_t i = 0; i < specs->directions[type].entries.count; i++) {
		struct spec_entry *entry = &specs->directions[type].entries.items[i];

		if (!uftrace_pattern_matches(&entry->pattern, name) ||
		    !is_in_module(session, place, entry->module))
			continue;
		if (!entry->has_values && !automatic)
			automatic = automatic_items(&builder, place, name, &details);
		add_items(&builder, entry->has_values ? entry->items : automatic,
			  entry->pattern.kind == PATTERN_EXACT);
	}
	if (!builder.items.count && specs->automatic_for_all)
		add_items(&builder, automatic_items(&builder, place, name, &details), false);

	const struct argument_plan *plan = finish_plan(&builder, place->module);

	free(name);
	free(builder.items.items);
	uftrace_debug_details_free(&details);
	return plan;
}

void uftrace_specs_free(struct specs *specs)
{
	for (size_t type = 0; type < COUNT_OF(specs->directions); type++) {
		struct spec_direction *direction = &specs->directions[type];

		for (size_t i = 0; i < direction->entries.count; i++)
			uftrace_pattern_free(&direction->entries.items[i].pattern);
		for (size_t i = 0; i < direction->automatic.count; i++)
			uftrace_pattern_free(&direction->automatic.items[i].pattern);
		free(direction->entries.items);
		free(direction->automatic.items);
	}
	uftrace_enums_free(&specs->enums);
	arena_free(&specs->arena);
}
