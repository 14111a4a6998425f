#include "loaders/ftrace/prototypes.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <pthread.h>
#include <xxhash.h>

#include "lib/limits.h"
#include "lib/map.h"
#include "lib/memory.h"

#define AMBIGUOUS UINT64_MAX

struct prototype_table {
	struct btf *btf;
	struct map prototypes; /* the hash of a function's name to a type's id, or AMBIGUOUS */
	uint8_t long_size;
};

static void silence_libbpf(void)
{
	libbpf_set_print(NULL);
}

struct prototype_table *prototype_table_new(const struct block *btf, uint8_t long_size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, silence_libbpf);

	struct btf *parsed = btf__new(btf->data, (uint32_t)MIN(btf->size, UINT32_MAX));

	if (libbpf_get_error(parsed))
		return NULL;

	struct prototype_table *table = xcalloc(1, sizeof(*table));

	table->btf = parsed;
	table->long_size = long_size;
	/* libbpf checks neither ids nor offsets until they are looked up. */
	for (uint32_t id = 1; id < btf__type_cnt(parsed); id++) {
		const struct btf_type *type = btf__type_by_id(parsed, id);
		const char *name = btf__name_by_offset(parsed, type->name_off);

		if (!btf_is_func(type) || !name || !type->type)
			continue;

		const uint64_t key = XXH3_64bits(name, strnlen(name, LIMIT_NAME_BYTES));
		const uint64_t known = map_get(&table->prototypes, key);

		map_set(&table->prototypes, key,
			known && known != type->type ? AMBIGUOUS : type->type);
	}
	return table;
}

void prototype_table_free(struct prototype_table *table)
{
	if (!table)
		return;
	btf__free(table->btf);
	map_free(&table->prototypes);
	free(table);
}

/* NULL if it is empty or not there. */
static const char *name_at(const struct prototype_table *table, uint32_t offset)
{
	const char *name = btf__name_by_offset(table->btf, offset);

	return name && *name ? name : NULL;
}

static struct parameter describe_type(const struct prototype_table *table, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(table->btf, id);
	struct parameter described = { 0 };

	for (uint32_t steps = 0; type && (btf_is_mod(type) || btf_is_typedef(type)); steps++) {
		if (!described.type_name && btf_is_typedef(type))
			described.type_name = name_at(table, type->name_off);
		type = steps < LIMIT_NESTING ? btf__type_by_id(table->btf, type->type) : NULL;
	}
	if (!type)
		return described;
	if (!described.type_name)
		described.type_name = name_at(table, type->name_off);
	described.is_pointer = btf_is_ptr(type);

	/* A small struct, such as pte_t, is passed as one number. */
	const bool has_size = btf_is_int(type) || btf_is_any_enum(type) || btf_is_composite(type);
	const uint32_t size = described.is_pointer ? table->long_size : has_size ? type->size : 0;

	if (size <= table->long_size)
		described.type.size = (uint8_t)size;
	described.type.is_signed = btf_is_int(type) ? btf_int_encoding(type) & BTF_INT_SIGNED
						    : btf_is_any_enum(type) && btf_kflag(type);
	return described;
}

bool prototype_table_find(const struct prototype_table *table, struct span name,
			  struct prototype *prototype)
{
	const uint64_t id =
		table ? map_get(&table->prototypes, XXH3_64bits(name.data, name.length)) : 0;
	const struct btf_type *type =
		id && id != AMBIGUOUS ? btf__type_by_id(table->btf, (uint32_t)id) : NULL;

	if (!type || !btf_is_func_proto(type))
		return false;
	prototype->result = describe_type(table, type->type);
	for (prototype->count = 0; prototype->count < MIN(btf_vlen(type), PROTOTYPE_PARAMETERS);
	     prototype->count++) {
		const struct btf_param *declared = &btf_params(type)[prototype->count];
		struct parameter *parameter = &prototype->parameters[prototype->count];

		*parameter = describe_type(table, declared->type);
		parameter->name = name_at(table, declared->name_off);
		if (!parameter->name || !parameter->type.size)
			break;
	}
	return true;
}
