#include "loaders/ctf/call_names.h"

#include <xxhash.h>

#include "lib/number.h"
#include "loaders/linux/syscall_names.h"

static uint32_t name_by_vector(struct ctf_call_names *cache, const struct ctf_trace *trace,
			       const struct ctf_plan *plan, uint64_t vector)
{
	const bool is_cached = vector < COUNT_OF(cache->by_vector);

	if (is_cached && cache->by_vector[vector])
		return cache->by_vector[vector];

	const char *const known =
		ctf_softirq_name(trace->sources.items[plan->trace].metadata, vector);
	struct text name = { 0 };

	text_string(&name, plan->call_prefix);
	if (known)
		text_string(&name, known);
	else
		text_unsigned(&name, vector);

	const uint32_t id = catalog_add_name(trace->base.catalog, name.data, name.length);

	text_free(&name);
	if (is_cached)
		cache->by_vector[vector] = id;
	return id;
}

static uint32_t name_syscall(struct ctf_call_names *cache, const struct ctf_trace *trace,
			     const struct ctf_plan *plan, int64_t number)
{
	struct ctf_cached_syscall *const entry =
		&cache->syscalls[(uint64_t)number % COUNT_OF(cache->syscalls)];

	/* A return from a signal handler has lost its number by the time that it exits. */
	if (number < 0 && plan->model.kind == EVENT_EXIT)
		return 0;
	if (!entry->id || entry->number != number) {
		struct text name = { 0 };

		syscalls_name(ctf_syscall_names(trace->sources.items[plan->trace].metadata), number,
			      &name);
		*entry = (struct ctf_cached_syscall){
			number, catalog_add_name(trace->base.catalog, name.data, name.length)
		};
		text_free(&name);
	}
	return entry->id;
}

static uint32_t name_by_text(struct ctf_call_names *cache, struct catalog *catalog,
			     const char *prefix, struct span text)
{
	uint32_t *const id =
		&cache->by_hash[XXH3_64bits(text.data, text.length) % COUNT_OF(cache->by_hash)];
	const struct name *const cached = catalog_name(catalog, *id);
	struct span rest = span_of(cached->text, cached->length);

	if (!span_take(&rest, prefix) || !span_equal(rest, text)) {
		char *name = xasprintf("%s%.*s", prefix, (int)text.length, text.data);

		*id = catalog_add_string(catalog, name);
		free(name);
	}
	return *id;
}

uint32_t ctf_call_name(struct ctf_call_names *cache, const struct ctf_trace *trace,
		       const struct ctf_walker *walker, const struct ctf_plan *plan)
{
	const struct ctf_place *const place = &plan->places[CTF_NAME];

	if (plan->model.domain == LINUX_DOMAIN_SYSCALL)
		return name_syscall(cache, trace, plan,
				    (int64_t)ctf_place_number(walker, &plan->places[CTF_VECTOR]));
	if (!place->is_present)
		return name_by_vector(cache, trace, plan,
				      ctf_place_number(walker, &plan->places[CTF_VECTOR]));
	return name_by_text(
		cache, trace->base.catalog, plan->call_prefix,
		span_string(span_of(ctf_byte_at(walker->base, ctf_place_position(walker, place)),
				    MIN(place->length, LIMIT_NAME_BYTES))));
}
