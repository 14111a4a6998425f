/* The parameters and results of the kernel's functions, from its BTF. Look-ups are thread-safe. */
#pragma once

#include "lib/block.h"
#include "lib/span.h"
#include "loaders/ftrace/types.h"

/* As many as the kernel records, and more than any architecture passes in registers. */
#define PROTOTYPE_PARAMETERS 16

struct prototype_table;

/* A parameter or a result. The strings last as long as the table. */
struct parameter {
	const char *name;
	const char *type_name; /* or NULL */
	struct c_type type;    /* of size 0 unless it is a number that fits a register */
	bool is_pointer;
};

struct prototype {
	struct parameter result;
	/* These end before the first that has no name or no register to itself. */
	struct parameter parameters[PROTOTYPE_PARAMETERS];
	uint32_t count;
};

/* Parses the @btf of a kernel whose registers have @long_size bytes. NULL if it is damaged. */
struct prototype_table *prototype_table_new(const struct block *btf, uint8_t long_size);

/* @table may be NULL. */
void prototype_table_free(struct prototype_table *table);

/*
 * Returns false if @table is NULL or lacks the function @name, or has several of that name whose
 * prototypes differ.
 */
bool prototype_table_find(const struct prototype_table *table, struct span name,
			  struct prototype *prototype);
