#include "loaders/apitrace/header.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "loaders/apitrace/grammar.h"

/* Returns a string to free(), or NULL if it is cut or would end beyond the header's limit. */
static char *read_string(struct plain_reader *plain, uint64_t *length)
{
	if (!plain_read_number(plain, length) || *length > LIMIT_APITRACE_HEADER_BYTES ||
	    plain_position(plain) + *length > LIMIT_APITRACE_HEADER_BYTES)
		return NULL;

	char *string = xcalloc(*length + 1, 1);

	if (plain_read(plain, string, *length) == *length)
		return string;
	free(string);
	return NULL;
}

static int compare_properties(const void *first, const void *second)
{
	const struct property *a = first, *b = second;
	const int order = strcmp(a->name, b->name);

	return order ? order : COMPARE(a->place, b->place);
}

/* Of those with one name, the last counts. */
static void sort_properties(struct file_header *header)
{
	struct property *properties = header->properties.items;
	const size_t count = header->properties.count;

	sort_items(properties, count, sizeof(*properties), compare_properties);
	header->properties.count = 0;
	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && !strcmp(properties[i].name, properties[i + 1].name)) {
			free(properties[i].name);
			free(properties[i].value);
		} else {
			properties[header->properties.count++] = properties[i];
		}
	}
}

static bool read_properties(struct file_header *header, struct plain_reader *plain)
{
	for (uint64_t length;;) {
		struct property property = { .name = read_string(plain, &length),
					     .place = header->properties.count };

		if (!property.name)
			return false;
		if (!length) {
			free(property.name);
			sort_properties(header);
			return true;
		}
		property.value = read_string(plain, &length);
		*ARRAY_ADD(&header->properties) = property;
		if (!property.value)
			return false;
	}
}

static struct error *explain_failure(const struct plain_reader *plain)
{
	const char *path = plain->container->input->path;

	if (plain->ending.cause > ENDING_CLEAN)
		return container_explain(plain->container, plain->ending);
	if (plain->ending.cause && !plain_position(plain))
		return error_new(_("%s: this apitrace file is empty; the traced program ended "
				   "before any call was written"),
				 path);
	return error_new(_("%s: the apitrace header is damaged, at byte %" PRIu64
			   " of the decompressed data"),
			 path, plain_position(plain));
}

struct error *file_header_read(struct file_header *header, struct plain_reader *plain)
{
	uint64_t version, semantic_version;

	if (!plain_read_number(plain, &version))
		return explain_failure(plain);
	if (version > VERSION_NEWEST)
		return error_new(_("%s: apitrace format version %" PRIu64
				   " is not supported; versions 0 to %d are"),
				 plain->container->input->path, version, VERSION_NEWEST);
	header->version = (uint32_t)version;
	if (version >= VERSION_PROPERTIES &&
	    !(plain_read_number(plain, &semantic_version) && read_properties(header, plain)))
		return explain_failure(plain);
	header->size = plain_position(plain);
	return NULL;
}

void file_header_free(struct file_header *header)
{
	for (size_t i = 0; i < header->properties.count; i++) {
		free(header->properties.items[i].name);
		free(header->properties.items[i].value);
	}
	free(header->properties.items);
}

static bool starts_with_call(struct plain_reader *plain, uint32_t version)
{
	static const char allowed[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:~";
	uint64_t number, length;

	if (!plain_read_number(plain, &number) || number != RECORD_ENTER ||
	    (version >= VERSION_THREADS && !plain_read_number(plain, &number)) ||
	    !plain_read_number(plain, &number))
		return false;

	char *name = read_string(plain, &length);
	const bool is_name = name && length && strspn(name, allowed) == length;

	free(name);
	return is_name;
}

bool file_header_is_plausible(struct plain_reader *plain)
{
	struct file_header header = { 0 };
	struct error *error = file_header_read(&header, plain);
	const bool plausible =
		!error && (plain_fill(plain) ? starts_with_call(plain, header.version)
					     : plain->ending.cause == ENDING_CLEAN &&
						       header.version >= VERSION_PROPERTIES);

	error_free(error);
	file_header_free(&header);
	return plausible;
}
