/* The arguments of a print format, as typed trees whose constant parts are already worked out. */
#pragma once

#include "lib/text.h"
#include "loaders/ftrace/kernel.h"
#include "loaders/ftrace/types.h"

/* What an expression yields. */
enum node_sort {
	SORT_NUMBER,
	SORT_BYTES, /* a string literal, or a place in the payload */
	SORT_TEXT,  /* can only be printed */
};

enum node_kind {
	/* Numbers */
	NODE_CONSTANT,
	NODE_FIELD,
	NODE_CAST,
	NODE_BINARY,  /* `operation`, carried out in `operand_type` */
	NODE_ELEMENT, /* the first of some bytes */
	NODE_LENGTH,  /* of some bytes */
	NODE_SWAP,
	/* Bytes */
	NODE_STRING,
	NODE_FIELD_BYTES,
	NODE_ADVANCE, /* some bytes, less a number of elements at the start */
	NODE_LOCATED, /* what the __data_loc word in a number points at */
	/* Text */
	NODE_SYMBOLIC,
	NODE_FLAGS, /* `string` separates */
	NODE_HEX,   /* of some bytes and their count; `string` separates */
	NODE_ARRAY, /* of some bytes, a count and an element's size */
	NODE_BITMASK,
	NODE_CPUMASK,
	NODE_STACK, /* of some bytes; see saved_stack() */
	/* Any sort */
	NODE_CHOICE,
};

struct table_entry {
	uint64_t key;
	struct span name;
};

struct print_node {
	uint8_t kind, sort;
	struct c_type type; /* of a number, or of the elements of bytes */
	struct c_type operand_type;
	bool is_guess;	    /* a 0 that comes from an identifier which the trace does not define */
	bool has_table;	    /* a NODE_SYMBOLIC or NODE_FLAGS is part of it */
	bool many_fields;   /* depends on more than `field` */
	uint16_t operation; /* a token */
	uint32_t depth, size; /* of the tree */
	uint32_t entry_count;
	uint64_t value;
	const struct event_field *field; /* one that it depends on, or NULL */
	const struct print_node *operands[3];
	struct span string;
	const struct table_entry *entries;
};

/* One event. */
struct kernel_record {
	struct kernel *kernel;
	const uint8_t *payload;
	uint32_t size;
};

struct arguments {
	ARRAY(struct print_node) nodes; /* the format string first */
};

/*
 * Parses the print format of @format into @arguments, whose array the caller frees; the trees live
 * in the kernel's arena. Returns false if it is not C, or needs the kernel itself to run.
 */
bool parse_print_format(struct kernel *kernel, const struct event_format *format,
			struct arguments *arguments);

/* The slow half of evaluate_number(). */
uint64_t evaluate_operation(const struct print_node *node, const struct kernel_record *record);

/* Division by zero, and an element outside its array, give 0. */
static inline uint64_t evaluate_number(const struct print_node *node,
				       const struct kernel_record *record)
{
	if (node->kind == NODE_FIELD)
		return field_number(node->field, record->payload);
	return node->kind == NODE_CONSTANT ? node->value : evaluate_operation(node, record);
}

/* For SORT_BYTES, and for a NODE_FIELD. */
struct span evaluate_bytes(const struct print_node *node, const struct kernel_record *record);

/* The addresses in the @bytes of a synthetic event's stack, without the count before them. */
struct span saved_stack(const struct kernel *kernel, struct span bytes);

/* Appends, raw, what "%s" makes of a node of any sort. */
void evaluate_text(const struct print_node *node, const struct kernel_record *record,
		   struct text *out);
