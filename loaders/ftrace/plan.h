/* A print format compiled into steps, each a literal and the conversion that follows it. */
#pragma once

#include "loaders/ftrace/conversion.h"
#include "loaders/ftrace/expression.h"

/* A longer literal takes several steps. */
#define LITERAL_ROOM 16
#define MEMO_SLOTS 256
#define MEMO_STRIDE 32 /* a memo is copied this much at a time */
#define LONGEST_MEMO 256

enum step_kind {
	STEP_END,
	STEP_LITERAL,
	/* A number of the payload, found by `offset`, `unused_bits` and `is_signed`. */
	STEP_UNSIGNED,
	STEP_SIGNED,
	STEP_HEX,
	STEP_ADDRESS,
	STEP_PADDED_DECIMAL, /* "%0*d" and "%0*u" */
	STEP_PADDED_HEX,
	STEP_COMM, /* a string in the sixteen bytes at `offset` */
	/* Anything else, from `conversion` and the trees. */
	STEP_CONVERT,
	STEP_REMEMBERED, /* the same, but the number at `offset` decides the text */
};

/* What a STEP_REMEMBERED printed for one number. It is printable ASCII, and never changes. */
struct memo {
	uint64_t key;
	size_t length;
	char text[];
};

struct step_detail {
	struct span literal; /* the whole of it */
	const struct print_node *value, *width, *precision;
	struct conversion conversion;
	const struct memo *_Atomic *memos; /* by a hash of the key; the first to come stays */
};

/* Two to a cache line: all that the common kinds need. */
struct print_step {
	char literal[LITERAL_ROOM];
	uint8_t literal_length, kind, unused_bits;
	bool is_signed;
	uint32_t offset;
	const struct step_detail *detail; /* NULL for STEP_LITERAL */
};

enum plan_kind {
	PLAN_STEPS,
	PLAN_FIELDS, /* the format cannot be evaluated */
	PLAN_STACK,
	PLAN_BPRINT,
};

/* What the print format tells about a field. */
struct field_hint {
	const struct step_detail *label;     /* the step that says what it stands for, or NULL */
	const struct step_detail *label_end; /* one that completes it, as "+" does "R"; or NULL */
	bool is_hex;
	bool is_binary; /* not a string, even if it is declared as one */
	bool is_stack;	/* a synthetic event's; see saved_stack() */
	bool is_result; /* what the plan's `function` returned */
};

struct print_plan {
	uint8_t kind;
	bool is_harmless; /* its literals need no sanitising */
	size_t room;	  /* what its steps can write to, leaving out those that go the slow way */
	const struct print_step *steps;
	struct field_hint *hints; /* one for each field */
	/* For PLAN_STACK, whose `count` may be NULL, and for PLAN_BPRINT. */
	const struct event_field *data, *count, *caller, *string;
	/* Of the function tracers' events: the address, and the registers passed. Each may be NULL.
	 */
	const struct event_field *function, *arguments;
	const struct step_detail *first, *second, *last; /* of PLAN_STACK's steps */
};

/* The slow half of plan_of(). */
const struct print_plan *plan_compile(struct kernel *kernel, const struct event_format *format);

static inline const struct print_plan *plan_of(struct kernel *kernel,
					       const struct event_format *format)
{
	const struct print_plan *plan = atomic_load_explicit(&format->plan, memory_order_acquire);

	return LIKELY(plan) ? plan : plan_compile(kernel, format);
}

/* Whether @literal joins two parts of one value, as the comma of a device's "254,16" does. */
static inline bool is_joint(struct span literal)
{
	return !literal.length || (literal.length == 1 && !is_space(literal.data[0]));
}

/* steps.c */

/* Appends, raw, the conversion of @step without its literal. */
void step_convert(const struct step_detail *step, const struct kernel_record *record,
		  struct text *out);

enum steps_result {
	STEPS_HARMLESS,
	STEPS_RAW,    /* the text needs sanitising */
	STEPS_FAILED, /* it grew beyond the limit */
};

/* Appends the text of a PLAN_STEPS. */
enum steps_result steps_run(const struct print_plan *plan, const struct kernel_record *record,
			    struct text *out);

/* render.c and bprint.c */

/* The addresses of a PLAN_STACK's event, without what pads them. */
struct span stack_entries(const struct print_plan *plan, const struct kernel_record *record);

/* Appends, raw, the message of a PLAN_BPRINT's event. Appends nothing if it returns false. */
bool bprint_message(const struct print_plan *plan, const struct kernel_record *record,
		    struct text *out);
