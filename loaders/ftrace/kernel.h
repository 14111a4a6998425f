/*
 * What a recording says about the traced kernel: its byte order, event formats, symbols and printk
 * formats. With ring.h (pages) and render.h (text and fields) this decodes ftrace data from any
 * container. Set it up on one thread; after that every function is thread-safe, and everything
 * is parsed on first use.
 */
#pragma once

#include <pthread.h>

#include "lib/block.h"
#include "loaders/ftrace/format.h"
#include "loaders/ftrace/prototypes.h"
#include "loaders/ftrace/tables.h"

#define KERNEL_EVENT_IDS 65536

enum kernel_table {
	KERNEL_SYMBOLS, /* the text of /proc/kallsyms */
	KERNEL_STRINGS, /* the text of printk_formats */
	KERNEL_TYPES,	/* /sys/kernel/btf/vmlinux */
	KERNEL_TABLES,
};

struct kernel {
	bool big_endian;
	uint8_t long_size;   /* the kernel's: 4 or 8 */
	uint32_t page_size;  /* what header_page implies, or 0 */
	const char *release; /* as uname has it, or NULL */
	/*
	 * Returns a table's text, or NULL if there is none, and gives up the reference. Called at
	 * most once a table, from any thread. Use CONTAINER_OF() to find the owner.
	 */
	struct block *(*load)(struct kernel *kernel, enum kernel_table table);
	const struct trace *trace; /* which gets the warnings about those tables; or NULL */

	/* The rest is private. */
	pthread_mutex_t format_lock, table_lock;
	struct arena arena;
	atomic_size_t memo_bytes;
	ARRAY(struct event_format *) added;
	struct event_format **formats;
	struct symbol_table *_Atomic symbols;
	struct string_table *_Atomic strings;
	struct prototype_table *prototypes;
	atomic_bool has_read_types;
};

/* Prepares a zeroed @kernel. The caller then sets `big_endian`, `long_size` and `load`. */
void kernel_init(struct kernel *kernel);

/* @kernel may still be zeroed. */
void kernel_free(struct kernel *kernel);

/* Takes `long_size` and `page_size` from the text of events/header_page, if it tells them. */
bool kernel_read_page_header(struct kernel *kernel, const void *text, size_t length);

/*
 * Adds the text of an event's format file, which must outlive @kernel, as must the name of its
 * @system. Returns false if it has no name or ID. The first format of an ID stands.
 */
bool kernel_add_format(struct kernel *kernel, const char *system, const void *text, size_t length);

/* Whether any event of @system was added. */
bool kernel_has_system(const struct kernel *kernel, const char *system);

/* The slow half of kernel_format(). */
void kernel_parse_format(struct kernel *kernel, struct event_format *format);

/* The format of the events of type @id, or NULL. */
static inline const struct event_format *kernel_format(struct kernel *kernel, uint16_t id)
{
	struct event_format *format = kernel->formats[id];

	if (format && UNLIKELY(!atomic_load_explicit(&format->parsed, memory_order_acquire)))
		kernel_parse_format(kernel, format);
	return format;
}

/* The type of the event whose payload, of at least two bytes, is @payload. */
static inline uint16_t kernel_event_id(const struct kernel *kernel, const uint8_t *payload)
{
	return load_u16(payload, kernel->big_endian);
}

/* Never NULL, though they may be empty. */
struct symbol_table *kernel_symbols(struct kernel *kernel);
const struct string_table *kernel_strings(struct kernel *kernel);

/* NULL if the recording has no BTF. */
const struct prototype_table *kernel_prototypes(struct kernel *kernel);

/* Warns that the recording has BTF which cannot be read. */
void kernel_reject_types(const struct kernel *kernel);
