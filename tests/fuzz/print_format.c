/*
 * An input has four parts: a kernel event's format file, a payload, kallsyms and printk_formats.
 * The payload's first byte also chooses the kernel's byte order and word size.
 */
#include "loaders/ftrace/render.h"
#include "tests/fuzz/harness.h"

struct fuzzed_kernel {
	struct kernel kernel;
	struct reader tables[2];
};

static struct block *load_table(struct kernel *kernel, enum kernel_table table)
{
	const struct reader *text =
		&CONTAINER_OF(kernel, struct fuzzed_kernel, kernel)->tables[table];

	return block_of(text->data, text->size);
}

static void render(struct kernel *kernel, const struct event_format *format,
		   const struct block *payload)
{
	const uint32_t size = (uint32_t)payload->size;
	struct field_checker checker = field_checker_of(NULL);
	struct text first = { 0 }, second = { 0 };

	if (!format_accepts(format, payload->data, size))
		return;
	/* The second time, the text comes from what the plan remembered. */
	render_event_text(kernel, format, payload->data, size, &first);
	render_event_text(kernel, format, payload->data, size, &second);
	REQUIRE(!strcmp(text_terminate(&first), text_terminate(&second)));
	require_harmless(&first);
	render_event_fields(kernel, format, payload->data, size, &checker.sink);
	REQUIRE(!checker.depth);
	text_free(&first);
	text_free(&second);
}

void fuzz_print_format(const uint8_t *data, size_t size)
{
	struct reader input = reader_of(data, size, false);
	const struct reader text = take_part(&input);
	struct reader bytes = take_part(&input);
	struct block *file = block_of(text.data, text.size);
	struct block *payload = block_of(bytes.data, bytes.size);
	const uint8_t choice = reader_u8(&bytes);
	struct fuzzed_kernel fuzzed = { .kernel = { .big_endian = choice & 2,
						    .long_size = choice & 4 ? 4 : 8,
						    .load = load_table } };
	struct span name;
	uint16_t id;

	fuzzed.tables[KERNEL_SYMBOLS] = take_part(&input);
	fuzzed.tables[KERNEL_STRINGS] = take_part(&input);
	kernel_init(&fuzzed.kernel);
	if (format_identify(span_of(file->data, file->size), &name, &id) &&
	    kernel_add_format(&fuzzed.kernel, "ftrace", file->data, file->size))
		render(&fuzzed.kernel, kernel_format(&fuzzed.kernel, id), payload);
	kernel_free(&fuzzed.kernel);
	block_unref(payload);
	block_unref(file);
}
