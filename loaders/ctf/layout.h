/*
 * Layouts: types spelled out field by field where they are used, with alignments worked out and
 * every path tied to the field that it names.
 */
#pragma once

#include "lib/bits.h"
#include "loaders/ctf/pool.h"

struct ctf_number {
	uint8_t bits;
	bool is_signed, big_endian, is_reversed;
	bool is_plain; /* one little-endian load of eight bytes always holds it */
};

struct ctf_field {
	enum ctf_kind kind; /* the type's, except that TSDL's arrays of characters are CTF_TEXT */
	struct ctf_number number;
	uint32_t alignment, roles;
	uint16_t slot;	 /* where a walk keeps its value for a later field, or 0 */
	uint16_t source; /* the slot with its length or selector; 0 for a static `length` */
	uint16_t anchor; /* it starts `offset` bits after the position that a walk notes here */
	uint8_t unit;	 /* bytes in a code unit of text */
	bool is_open;	 /* while the layout is made: its children are not all there yet */
	uint32_t offset;
	uint32_t stride; /* the bits that each unit of its length takes; 0 if they must be walked */
	uint64_t length;
	struct ctf_field *children;
	uint32_t child_count;
	struct ctf_ranges ranges; /* that select it, if it is an option */
	const char *name;	  /* as shown */
	const char *written;	  /* as declared */
	const char *key; /* its name as a typed field, if a later scope has `name`; or NULL */
	const struct ctf_type *type;
};

struct ctf_layout {
	struct ctf_field *scopes[CTF_SCOPE_COUNT]; /* NULL where there is none */
	uint32_t slot_count;
	bool header_looks_back; /* the event header names a field of the packet */
	bool body_looks_back;	/* a later scope names a field of the packet or the header */
	const char *clock_name; /* that a time field is mapped to, or NULL */
};

/* Where layouts and plans are kept. */
struct ctf_workshop {
	struct arena arena;
	size_t field_count, trace_count;
	struct ctf_pool pool; /* of every trace but the first */
};

void ctf_workshop_free(struct ctf_workshop *workshop);

/* Lays out the scopes of @types that are not NULL. */
struct error *ctf_lay_out(struct ctf_workshop *workshop, const struct ctf_metadata *metadata,
			  const struct ctf_type *const types[CTF_SCOPE_COUNT],
			  struct ctf_where where, struct ctf_layout *layout);

/* Lays out all the scopes of an event of @class. */
struct error *ctf_lay_out_event(struct ctf_workshop *workshop, const struct ctf_event_class *class,
				struct ctf_layout *layout);

/* The member of @scope, which may be NULL, that is shown as @name; or NULL. */
struct ctf_field *ctf_member_named(const struct ctf_field *scope, const char *name);

/* The roles of @field, which may be NULL, and of all within it. */
uint32_t ctf_roles_within(const struct ctf_field *field);

static inline bool ctf_is_integer(const struct ctf_field *field)
{
	return field->kind == CTF_INTEGER || field->kind == CTF_VARINT;
}
