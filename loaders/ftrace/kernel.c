#include "loaders/ftrace/kernel.h"

#include "lib/i18n.h"
#include "loaders/loader.h"

void kernel_init(struct kernel *kernel)
{
	pthread_mutex_init(&kernel->format_lock, NULL);
	pthread_mutex_init(&kernel->table_lock, NULL);
	kernel->formats = xcalloc(KERNEL_EVENT_IDS, sizeof(*kernel->formats));
}

void kernel_free(struct kernel *kernel)
{
	if (!kernel->formats)
		return;
	symbol_table_free(kernel->symbols);
	string_table_free(kernel->strings);
	prototype_table_free(kernel->prototypes);
	free(kernel->formats);
	free(kernel->added.items);
	arena_free(&kernel->arena);
	pthread_mutex_destroy(&kernel->format_lock);
	pthread_mutex_destroy(&kernel->table_lock);
}

bool kernel_read_page_header(struct kernel *kernel, const void *text, size_t length)
{
	struct event_format header = { .system = "", .name = "", .text = span_of(text, length) };

	format_parse(&header, kernel->big_endian, 8, &kernel->arena);

	const struct event_field *commit = format_field(&header, "commit");
	const struct event_field *data = format_field(&header, "data");

	if (!commit || (commit->size != 4 && commit->size != 8))
		return false;
	kernel->long_size = (uint8_t)commit->size;
	if (data)
		kernel->page_size = data->offset + data->size;
	return true;
}

bool kernel_add_format(struct kernel *kernel, const char *system, const void *text, size_t length)
{
	struct span name;
	uint16_t id;

	if (!format_identify(span_of(text, length), &name, &id))
		return false;
	if (kernel->formats[id])
		return true;

	struct event_format *format = arena_alloc(&kernel->arena, sizeof(*format));

	format->id = id;
	format->system = system;
	format->text = span_of(text, length);
	kernel->formats[id] = *ARRAY_ADD(&kernel->added) = format;
	return true;
}

bool kernel_has_system(const struct kernel *kernel, const char *system)
{
	for (size_t i = 0; i < kernel->added.count; i++) {
		if (!strcmp(kernel->added.items[i]->system, system))
			return true;
	}
	return false;
}

void kernel_parse_format(struct kernel *kernel, struct event_format *format)
{
	pthread_mutex_lock(&kernel->format_lock);
	if (!format->parsed)
		format_parse(format, kernel->big_endian, kernel->long_size, &kernel->arena);
	format->parsed = true;
	pthread_mutex_unlock(&kernel->format_lock);
}

static struct block *load_table(struct kernel *kernel, enum kernel_table table)
{
	struct block *text = kernel->load ? kernel->load(kernel, table) : NULL;

	return text ? text : block_new(0);
}

static void warn_of_excess(const struct kernel *kernel)
{
	if (kernel->trace)
		catalog_warn(kernel->trace->catalog,
			     _("%s: there are more kernel symbols or printk formats than the limit "
			       "of %d; addresses among the rest get no name, or a wrong one"),
			     kernel->trace->path, LIMIT_KERNEL_SYMBOLS);
}

struct symbol_table *kernel_symbols(struct kernel *kernel)
{
	if (UNLIKELY(!kernel->symbols)) {
		pthread_mutex_lock(&kernel->table_lock);
		if (!kernel->symbols)
			kernel->symbols = symbol_table_new(load_table(kernel, KERNEL_SYMBOLS));
		if (symbol_table_is_cut(kernel->symbols))
			warn_of_excess(kernel);
		pthread_mutex_unlock(&kernel->table_lock);
	}
	return kernel->symbols;
}

const struct string_table *kernel_strings(struct kernel *kernel)
{
	if (UNLIKELY(!kernel->strings)) {
		pthread_mutex_lock(&kernel->table_lock);
		if (!kernel->strings)
			kernel->strings = string_table_new(load_table(kernel, KERNEL_STRINGS));
		if (string_table_is_cut(kernel->strings))
			warn_of_excess(kernel);
		pthread_mutex_unlock(&kernel->table_lock);
	}
	return kernel->strings;
}

void kernel_reject_types(const struct kernel *kernel)
{
	if (kernel->trace)
		catalog_warn(kernel->trace->catalog,
			     _("%s: the kernel's BTF cannot be read, so arguments have no names"),
			     kernel->trace->path);
}

static void read_types(struct kernel *kernel)
{
	struct block *btf = load_table(kernel, KERNEL_TYPES);

	if (btf->size)
		kernel->prototypes = prototype_table_new(btf, kernel->long_size);
	if (btf->size && !kernel->prototypes)
		kernel_reject_types(kernel);
	block_unref(btf);
}

const struct prototype_table *kernel_prototypes(struct kernel *kernel)
{
	if (UNLIKELY(!kernel->has_read_types)) {
		pthread_mutex_lock(&kernel->table_lock);
		if (!kernel->has_read_types)
			read_types(kernel);
		kernel->has_read_types = true;
		pthread_mutex_unlock(&kernel->table_lock);
	}
	return kernel->prototypes;
}
